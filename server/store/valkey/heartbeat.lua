-- Renews this node's key. Returns whether it was still there, and the other nodes' addresses and listings.
-- ARGV: this node's id, its address, its listings, and the key's life in milliseconds (0 removes it).
local this_node = ARGV[1]
local address = ARGV[2]
local key = 'gridcade:node:' .. this_node
local lived = redis.call('EXISTS', key)

redis.call('HSET', key, 'address', address, 'listings', ARGV[3])
redis.call('PEXPIRE', key, ARGV[4])
redis.call('SADD', 'gridcade:nodes', this_node)

local others = {}
for _, node in ipairs(redis.call('SMEMBERS', 'gridcade:nodes')) do
  local found = redis.call('HMGET', 'gridcade:node:' .. node, 'address', 'listings')
  local its_address = found[1]
  -- Another node at our own address is this one before it restarted.
  if not its_address or (node ~= this_node and its_address == address) then
    redis.call('SREM', 'gridcade:nodes', node)
    redis.call('DEL', 'gridcade:node:' .. node)
  elseif node ~= this_node then
    table.insert(others, found)
  end
end
return { lived, others }
