// The Bun peer (`bun bun.js PORT`): Bun.serve with its native pub/sub, which is uWebSockets.
import { createProtocol } from "./protocol.js";

const protocol = createProtocol({
  send: (ws, message) => ws.send(JSON.stringify(message)),
  publish: (topic, message) => server.publish(topic, JSON.stringify(message)),
  subscribe: (ws, topic) => ws.subscribe(topic),
  unsubscribe: (ws, topic) => ws.unsubscribe(topic),
});

const server = Bun.serve({
  hostname: "127.0.0.1",
  port: Number(process.argv[2]),
  fetch(request, server) {
    if (!server.upgrade(request, { data: protocol.newClient() }))
      return new Response("WebSocket only", { status: 400 });
  },
  websocket: {
    message: (ws, text) => protocol.receive(ws, ws.data, JSON.parse(text)),
    close: (ws) => protocol.leave(ws, ws.data),
  },
});
