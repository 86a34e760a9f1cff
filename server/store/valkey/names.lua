-- Stores a name and indexes it, in place of the player's last one and any that was reset. An empty name deletes them.
-- `keys` is the name's search keys, with spaces between.
local function put_name(player, name, keys, at)
  local old_keys = redis.call('HGET', 'gridcade:name_keys', player) or ''
  for key in old_keys:gmatch('[^ ]+') do redis.call('ZREM', 'gridcade:name_index', key .. ' ' .. player) end
  redis.call('HDEL', 'gridcade:reset_names', player)
  redis.call('ZREM', 'gridcade:resets', player)
  if name == '' then
    redis.call('HDEL', 'gridcade:people', player)
    redis.call('HDEL', 'gridcade:name_keys', player)
    redis.call('ZREM', 'gridcade:named', player)
    return
  end
  redis.call('HSET', 'gridcade:people', player, name)
  redis.call('HSET', 'gridcade:name_keys', player, keys)
  redis.call('ZADD', 'gridcade:named', at, player)
  for key in keys:gmatch('[^ ]+') do redis.call('ZADD', 'gridcade:name_index', 0, key .. ' ' .. player) end
end

