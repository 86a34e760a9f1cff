-- Applies a batch of writes, and returns the code and epoch of each one whose lease has been overtaken.
-- ARGV is this node's id, then each write's kind, code, epoch and own values. Epoch 0 overrides any owner.
local node, at, refused = ARGV[1], 1, {}

local function take()
  at = at + 1
  return ARGV[at]
end

local function take_list()
  local list = {}
  for index = 1, tonumber(take()) do list[index] = take() end
  return list
end

local function unlist(code, session)
  local player = redis.call('HGET', session, 'player')
  if player and player ~= '' then redis.call('HDEL', 'gridcade:unfinished:' .. player, code) end
end

while at < #ARGV do
  local kind, code, epoch = take(), take(), take()
  local session, log = 'gridcade:session:' .. code, 'gridcade:log:' .. code
  local allowed = epoch == '0' or redis.call('HGET', session, 'epoch') == epoch
  if kind == 'session' then
    local party, bytes, expires, player, unfinished, release = take(), take(), take(), take(), take(), take()
    if allowed then
      unlist(code, session)
      redis.call('HSET', session, 'party', party, 'player', player, 'owner', release == '1' and '' or node)
      redis.call('SET', log, bytes)
      redis.call('ZADD', 'gridcade:expiry', expires, code)
      if player ~= '' then redis.call('HSET', 'gridcade:unfinished:' .. player, code, unfinished) end
    end
  elseif kind == 'append' then
    local offset, bytes = take(), take()
    if allowed then redis.call('SETRANGE', log, offset, bytes) end
  elseif kind == 'delete' then
    if allowed then
      unlist(code, session)
      redis.call('DEL', session, log)
      redis.call('ZREM', 'gridcade:expiry', code)
    end
  elseif kind == 'round' then
    local id, bytes, scores, players, news = take(), take(), take(), take_list(), take_list()
    if allowed and redis.call('HSETNX', 'gridcade:round:' .. id, 'log', bytes) == 1 then
      redis.call('HSET', 'gridcade:round:' .. id, 'scores', scores)
      redis.call('RPUSH', 'gridcade:rounds', id)
      for _, player in ipairs(players) do redis.call('LPUSH', 'gridcade:history:' .. player, id) end
      for _, item in ipairs(news) do redis.call('RPUSH', 'gridcade:news', item) end
    end
  else
    redis.call('RPUSH', 'gridcade:news', take())
  end
  if not allowed then table.insert(refused, { code, epoch }) end
end
return refused
