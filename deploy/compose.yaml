# PROJECT=/path/to/your/project docker compose -f deploy/compose.yaml up -d
# Its gateway.yaml needs `server: {host: 0.0.0.0}` and `store: redis://redis:6379/0`.
x-node: &node
  build: {context: .., dockerfile: deploy/Dockerfile}
  volumes: ["${PROJECT:?set PROJECT to the folder that holds gateway.yaml}:/project"]
  depends_on: {redis: {condition: service_healthy}}
  restart: unless-stopped
  stop_grace_period: 15s

services:
  node1: {<<: *node, ports: ["127.0.0.1:8081:8080"]}
  node2: {<<: *node, ports: ["127.0.0.1:8082:8080"]}
  redis:
    image: redis:7
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]
    restart: unless-stopped
    healthcheck: {test: [CMD, redis-cli, ping], interval: 2s}

volumes:
  redis:
