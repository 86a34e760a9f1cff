// Loopback proxies that stand between a browser and the server: a bad network, and a path prefix.

import { isUtf8 } from "node:buffer";
import { once } from "node:events";
import { createServer as createHttpServer, request } from "node:http";
import { connect, createServer } from "node:net";

async function listen(proxy, extras) {
  const sockets = new Set();
  proxy.on("connection", (socket) => sockets.add(socket));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    for (const socket of sockets) socket.destroy();
    sockets.clear();
  };
  const stop = () => {
    proxy.close();
    cut();
  };
  return Object.assign(extras, { port: proxy.address().port, cut, stop });
}

/**
 * Delays each way by half of `rtt`, give or take half of `jitter`, and keeps the order. With `bunch`, the server's
 * bytes are let through only that often. While `frozen` is set nothing passes, and the sockets still look open.
 */
export function badNetwork(server, { rtt = 0, jitter = 0, bunch = 0 } = {}) {
  const network = { frozen: false };
  function pipe(from, to, grid) {
    const queue = [];
    const pump = () => {
      while (!network.frozen && queue[0]?.due <= performance.now()) queue.shift().act();
      if (queue.length && !to.destroyed) setTimeout(pump, Math.max(1, queue[0].due - performance.now()));
    };
    const later = (act) => {
      const due = performance.now() + rtt / 2 + (Math.random() - 0.5) * jitter;
      if (queue.push({ act, due: grid ? Math.ceil(due / grid) * grid : due }) === 1) pump();
    };
    from.on("data", (bytes) => later(() => to.write(bytes)));
    from.on("close", () => later(() => to.end()));
    from.on("error", () => {});
  }
  const proxy = createServer({ noDelay: true }, (browser) => {
    const upstream = connect({ port: server.port, host: "127.0.0.1", noDelay: true });
    pipe(browser, upstream, 0);
    pipe(upstream, browser, bunch);
  });
  return listen(proxy, network);
}

/**
 * Serves the server under `prefix`, and nothing outside it. Setting `rewrite` changes the text of what it serves, and
 * a request for whose path `refuse` is true gets a 503.
 */
export function underPrefix(server, prefix) {
  const settings = { prefix, rewrite: undefined, refuse: undefined };
  const inner = (url) => url.slice(settings.prefix.length - 1);
  const proxy = createHttpServer((asked, answer) => {
    if (!asked.url.startsWith(settings.prefix)) return answer.writeHead(404).end();
    const { "accept-encoding": _, "if-none-match": __, ...headers } = asked.headers;
    const path = inner(asked.url);
    if (settings.refuse?.(path)) return answer.writeHead(503).end();
    const upstream = request(
      { port: server.port, host: "127.0.0.1", method: asked.method, path, headers },
      async (reply) => {
        const bytes = Buffer.concat(await reply.toArray());
        const { "content-length": _, ...kept } = reply.headers;
        const rewritten = isUtf8(bytes) ? await settings.rewrite?.(path, bytes.toString()) : undefined;
        const body = rewritten ?? bytes;
        answer.writeHead(reply.statusCode, kept).end(body);
      },
    );
    upstream.on("error", () => answer.destroy()).end();
  });
  proxy.on("upgrade", (asked, browser) => {
    if (!asked.url.startsWith(settings.prefix)) return browser.destroy();
    const upstream = connect(server.port, "127.0.0.1");
    const headers = Object.entries(asked.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${inner(asked.url)} HTTP/1.1\r\n${headers.join("")}\r\n`);
    for (const socket of [browser, upstream]) socket.on("error", () => {});
    browser.pipe(upstream).pipe(browser);
  });
  return listen(proxy, settings);
}
