-- Renews this node's key. Returns whether it was still there, and the other nodes' addresses and listings.
-- ARGV: this node's id, its address, its listings, and the key's life in milliseconds (0 removes it).
local key = 'gridcade:node:' .. ARGV[1]
local lived, others = redis.call('EXISTS', key), {}

redis.call('HSET', key, 'address', ARGV[2], 'listings', ARGV[3])
redis.call('PEXPIRE', key, ARGV[4])
redis.call('SADD', 'gridcade:nodes', ARGV[1])

for _, node in ipairs(redis.call('SMEMBERS', 'gridcade:nodes')) do
  local found = redis.call('HMGET', 'gridcade:node:' .. node, 'address', 'listings')
  -- A key with our own address is this node's last life.
  if not found[1] or (node ~= ARGV[1] and found[1] == ARGV[2]) then
    redis.call('SREM', 'gridcade:nodes', node)
    redis.call('DEL', 'gridcade:node:' .. node)
  elseif node ~= ARGV[1] then
    table.insert(others, found)
  end
end
return { lived, others }
