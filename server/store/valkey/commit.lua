-- Applies a batch of writes, and returns the code and epoch of each one whose lease has been overtaken.
-- ARGV is this node's id, and then for each write its kind, code, epoch and values.
-- Epoch 0 overrides any owner, and an empty value stands for none.
local node = ARGV[1]

-- How many values each kind of write has.
local VALUES = {
  document = 5, log = 2, delete = 0, round = 6, drop_round = 3, name = 4, removal = 2, aliases = 2, news = 1,
  reset_name = 1, restore_name = 1, report = 5, dismiss_report = 1,
  withdraw = 3, replace_news = 2, first_round = 4, drop_first_round = 3,
}

-- Goes through a string of items, each after two bytes that hold its length.
local function each_item(items)
  local at = 1
  return function()
    if at > #items then return nil end
    local item
    item, at = struct.unpack('>Hc0', items, at)
    return item
  end
end

-- Takes a session off its player's list of unfinished rounds.
local function unlist(code)
  local player = redis.call('HGET', 'gridcade:session:' .. code, 'player')
  if player and player ~= '' then redis.call('ZREM', 'gridcade:resumable:' .. player, code) end
end

-- One function for each kind of write. It is given the code and the values.
local apply = {}

function apply.document(code, party, expires, player, unfinished, release)
  local owner = node
  if release == '1' then owner = '' end
  unlist(code)
  redis.call('HSET', 'gridcade:session:' .. code, 'party', party, 'player', player, 'unfinished', unfinished,
    'owner', owner)
  redis.call('ZADD', 'gridcade:expiry', expires, code)
  if player ~= '' then redis.call('ZADD', 'gridcade:resumable:' .. player, expires, code) end
end

function apply.log(code, offset, bytes)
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

-- `players` is their ids, with spaces between.
function apply.round(_, id, party, summary, log, players, news)
  if redis.call('EXISTS', 'gridcade:round:' .. id) == 1 then return end
  redis.call('HSET', 'gridcade:round:' .. id, 'summary', summary, 'log', log)
  redis.call('ZADD', 'gridcade:finished', redis.call('INCR', 'gridcade:last_round'), id)
  if party ~= '' then redis.call('RPUSH', 'gridcade:party:' .. party, id) end
  for player in players:gmatch('%x+') do redis.call('LPUSH', 'gridcade:history:' .. player, id) end
  for item in each_item(news) do redis.call('RPUSH', 'gridcade:news', item) end
end

-- Each list is searched from its old end.
function apply.drop_round(_, id, party, players)
  if redis.call('DEL', 'gridcade:round:' .. id) == 0 then return end
  redis.call('ZREM', 'gridcade:finished', id)
  if party ~= '' then redis.call('LREM', 'gridcade:party:' .. party, 1, id) end
  for player in players:gmatch('%x+') do redis.call('LREM', 'gridcade:history:' .. player, -1, id) end
end

function apply.first_round(_, id, day, player, score)
  redis.call('HSETNX', 'gridcade:day:' .. day, id, score)
  redis.call('ZADD', 'gridcade:days:' .. player, day, day)
end

-- Only an erasure drops one, so the player's other rounds of that day go too.
function apply.drop_first_round(_, id, day, player)
  redis.call('HDEL', 'gridcade:day:' .. day, id)
  redis.call('ZREM', 'gridcade:days:' .. player, day)
end

function apply.withdraw(_, player, id, summary)
  redis.call('LREM', 'gridcade:history:' .. player, -1, id)
  if summary ~= '' and redis.call('EXISTS', 'gridcade:round:' .. id) == 1 then
    redis.call('HSET', 'gridcade:round:' .. id, 'summary', summary)
  end
end

function apply.replace_news(_, index, item)
  if tonumber(index) < redis.call('LLEN', 'gridcade:news') then redis.call('LSET', 'gridcade:news', index, item) end
end

function apply.name(_, player, name, keys, at)
  put_name(player, name, keys, at)
end

function apply.reset_name(_, player)
  local name = redis.call('HGET', 'gridcade:people', player)
  if not name then return end
  redis.call('HSET', 'gridcade:reset_names', player, name)
  redis.call('ZADD', 'gridcade:resets', redis.call('ZSCORE', 'gridcade:named', player) or 0, player)
  redis.call('HDEL', 'gridcade:people', player)
end

function apply.restore_name(_, player)
  local name = redis.call('HGET', 'gridcade:reset_names', player)
  if not name then return end
  redis.call('HSET', 'gridcade:people', player, name)
  redis.call('HDEL', 'gridcade:reset_names', player)
  redis.call('ZREM', 'gridcade:resets', player)
end

-- `row` is a player's id and a round's, with a space between.
function apply.dismiss_report(_, row)
  redis.call('ZREM', 'gridcade:reports', row)
  redis.call('HDEL', 'gridcade:report_counts', row .. ' name', row .. ' score')
end

function apply.report(_, row, of_name, of_score, at, most)
  redis.call('ZADD', 'gridcade:reports', at, row)
  redis.call('HINCRBY', 'gridcade:report_counts', row .. ' name', of_name)
  redis.call('HINCRBY', 'gridcade:report_counts', row .. ' score', of_score)
  for _, oldest in ipairs(redis.call('ZREVRANGE', 'gridcade:reports', most, -1)) do
    apply.dismiss_report(nil, oldest)
  end
end

function apply.removal(_, party, player)
  redis.call('SADD', 'gridcade:removed:' .. party, player)
end

function apply.aliases(_, party, aliases)
  redis.call('HSET', 'gridcade:aliases', party, aliases)
end

function apply.news(_, item)
  redis.call('RPUSH', 'gridcade:news', item)
end

local refused = {}
local at = 2
while at <= #ARGV do
  local kind = ARGV[at]
  local code = ARGV[at + 1]
  local epoch = ARGV[at + 2]
  local last = at + 2 + VALUES[kind]
  if epoch == '0' or redis.call('HGET', 'gridcade:session:' .. code, 'epoch') == epoch then
    apply[kind](code, unpack(ARGV, at + 3, last))
  else
    table.insert(refused, { code, epoch })
  end
  at = last + 1
end
return refused
