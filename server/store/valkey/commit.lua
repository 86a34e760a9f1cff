-- Applies a batch of writes, and returns the code and epoch of each one whose lease has been overtaken.
-- ARGV is this node's id, and then for each write its kind, code, epoch and list of values. A list follows its length.
-- Epoch 0 overrides any owner, and an empty value stands for none.
local node = ARGV[1]
local taken = 1

local function take()
  taken = taken + 1
  return ARGV[taken]
end

local function take_list()
  local list = {}
  for index = 1, tonumber(take()) do list[index] = take() end
  return list
end

-- Takes a session off its player's list of unfinished rounds.
local function unlist(code)
  local player = redis.call('HGET', 'gridcade:session:' .. code, 'player')
  if player and player ~= '' then redis.call('ZREM', 'gridcade:resumable:' .. player, code) end
end

-- One function for each kind of write. It is given the code, the values, and any further lists.
local apply = {}

function apply.document(code, values)
  local party, expires, player, unfinished, release = unpack(values)
  local owner = node
  if release == '1' then owner = '' end
  unlist(code)
  redis.call('HSET', 'gridcade:session:' .. code, 'party', party, 'player', player, 'unfinished', unfinished,
    'owner', owner)
  redis.call('ZADD', 'gridcade:expiry', expires, code)
  if player ~= '' then redis.call('ZADD', 'gridcade:resumable:' .. player, expires, code) end
end

function apply.log(code, values)
  local offset, bytes = unpack(values)
  if offset == '0' then
    redis.call('SET', 'gridcade:log:' .. code, bytes)
  else
    redis.call('SETRANGE', 'gridcade:log:' .. code, offset, bytes)
  end
end

function apply.delete(code)
  unlist(code)
  redis.call('DEL', 'gridcade:session:' .. code, 'gridcade:log:' .. code)
  redis.call('ZREM', 'gridcade:expiry', code)
end

function apply.round(_, values, players, news)
  local id, party, summary, log = unpack(values)
  if redis.call('EXISTS', 'gridcade:round:' .. id) == 1 then return end
  redis.call('HSET', 'gridcade:round:' .. id, 'summary', summary, 'log', log)
  redis.call('ZADD', 'gridcade:finished', redis.call('INCR', 'gridcade:last_round'), id)
  if party ~= '' then redis.call('RPUSH', 'gridcade:party:' .. party, id) end
  for _, player in ipairs(players) do redis.call('LPUSH', 'gridcade:history:' .. player, id) end
  for _, item in ipairs(news) do redis.call('RPUSH', 'gridcade:news', item) end
end

-- Each list is searched from its old end.
function apply.drop_round(_, values, players)
  local id, party = unpack(values)
  if redis.call('DEL', 'gridcade:round:' .. id) == 0 then return end
  redis.call('ZREM', 'gridcade:finished', id)
  if party ~= '' then redis.call('LREM', 'gridcade:party:' .. party, 1, id) end
  for _, player in ipairs(players) do redis.call('LREM', 'gridcade:history:' .. player, -1, id) end
end

function apply.name(_, values)
  local player, name = unpack(values)
  if name == '' then
    redis.call('HDEL', 'gridcade:people', player)
  else
    redis.call('HSET', 'gridcade:people', player, name)
  end
end

function apply.removal(_, values)
  local party, player = unpack(values)
  redis.call('SADD', 'gridcade:removed:' .. party, player)
end

function apply.news(_, values)
  redis.call('RPUSH', 'gridcade:news', values[1])
end

local refused = {}
while taken < #ARGV do
  local kind = take()
  local code = take()
  local epoch = take()
  local values = take_list()
  local players, news
  if kind == 'round' or kind == 'drop_round' then players = take_list() end
  if kind == 'round' then news = take_list() end
  if epoch == '0' or redis.call('HGET', 'gridcade:session:' .. code, 'epoch') == epoch then
    apply[kind](code, values, players, news)
  else
    table.insert(refused, { code, epoch })
  end
end
return refused
