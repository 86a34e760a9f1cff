# One server, on port 8080:      docker compose up -d
# Two and Valkey, on port 8081:  docker compose --profile cluster up -d balancer

x-server: &server
  build: .
  env_file: [{ path: .env, required: false }]
  restart: unless-stopped

services:
  gridcade:
    <<: *server
    ports: ["8080:8080"]
    volumes: ["store:/data"]

  balancer:
    profiles: [cluster]
    image: caddy:2
    restart: unless-stopped
    ports: ["8081:8081"]
    configs: [{ source: balancer, target: /etc/caddy/Caddyfile }]
    depends_on: [node1, node2]

  node1: &node
    <<: *server
    profiles: [cluster]
    environment:
      GRIDCADE_STORE: redis://valkey:6379
      # A node publishes no port, so only containers reach it.
      GRIDCADE_TRUSTED_PROXY: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    depends_on:
      valkey: { condition: service_healthy }

  node2: *node

  valkey:
    profiles: [cluster]
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    volumes: ["valkey:/data"]
    healthcheck:
      test: valkey-cli ping | grep -q PONG
      interval: 2s
      start_period: 1m

configs:
  balancer:
    content: |
      http://:8081 {
        respond /metrics 404
        reverse_proxy node1:8080 node2:8080 {
          lb_policy least_conn
          lb_try_duration 5s
          fail_duration 2s
        }
      }

volumes:
  store:
  valkey:
