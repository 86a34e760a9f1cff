// Runs the real server on a free loopback port.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const BINARY = process.env.GRIDCADE_BIN ?? fileURLToPath(new URL("../../../target/debug/gridcade", import.meta.url));
const ENV = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GRIDCADE_")));

export async function startServer({ store = "memory", port = 0, flags = [], env = {} } = {}) {
  const child = spawn(BINARY, ["--listen", `127.0.0.1:${port}`, "--store", store, ...flags], {
    env: { ...ENV, ...env },
  });
  const closed = once(child, "close");
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  const announced = new Promise((resolve) => {
    createInterface(child.stdout).on("line", (line) => {
      const address = line.match(/http:\/\/127\.0\.0\.1:(\d+)/);
      if (address) resolve(Number(address[1]));
    });
  });
  const bound = await Promise.race([announced, closed.then(() => 0)]);
  if (!bound) throw new Error(`the server did not start: ${log}`);
  return {
    port: bound,
    get: async (path) => (await fetch(`http://127.0.0.1:${bound}/${path}`)).json(),
    async stop() {
      child.kill();
      await closed;
    },
  };
}
