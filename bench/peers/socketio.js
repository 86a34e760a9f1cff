// The Socket.IO peer (`node socketio.js PORT`): WebSocket only, a room per session, every payload in an event "m".
import { createServer } from "node:http";
import { Server } from "socket.io";
import { createProtocol } from "./protocol.js";

const http = createServer();
const io = new Server(http, { transports: ["websocket"], serveClient: false });

const protocol = createProtocol({
  send: (socket, message) => socket.emit("m", message),
  publish: (room, message) => io.to(room).emit("m", message),
  subscribe: (socket, room) => socket.join(room),
  unsubscribe: (socket, room) => socket.leave(room),
});

// From Socket.IO's performance guide: do not keep the first HTTP request.
io.engine.on("connection", (raw) => (raw.request = null));

io.on("connection", (socket) => {
  const client = protocol.newClient();
  socket.on("m", (message) => protocol.receive(socket, client, message));
  socket.on("disconnect", () => protocol.leave(socket, client));
});

http.listen(Number(process.argv[2]), "127.0.0.1");
