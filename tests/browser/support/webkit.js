// Drives WebKitGTK, the engine of Safari, through WebDriver on a virtual screen. Playwright cannot drive this build.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onPath } from "./browser.js";
import { eventually, PATIENCE_MS } from "./wait.js";

const KEYS = { Enter: "\ue007", ArrowLeft: "\ue012", ArrowUp: "\ue013", ArrowRight: "\ue014", ArrowDown: "\ue015" };
/** Its toolbar would keep the window wider than a phone. */
const NARROW_TOOLBAR = "button, entry, label { min-width: 0; padding: 0; margin: 0; border: none; font-size: 1px; }";

async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Starts the driver. Returns a function that sends it a command, and one that stops it. */
async function startDriver() {
  const port = await freePort();
  const home = await mkdtemp(join(tmpdir(), "gridcade-webkit-"));
  await mkdir(join(home, ".config/gtk-3.0"), { recursive: true });
  await writeFile(join(home, ".config/gtk-3.0/gtk.css"), NARROW_TOOLBAR);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: "en_US.UTF-8",
    LANGUAGE: "en_US",
  };
  const command = ["--auto-servernum", "--server-args=-screen 0 1920x1200x24", onPath("WebKitWebDriver")];
  const child = spawn(onPath("xvfb-run"), [...command, `--port=${port}`], { env, stdio: "ignore", detached: true });
  const closed = once(child, "close");
  // The screen, the driver and the browser are one process group.
  const kill = () => process.kill(-child.pid);
  const interrupted = () => process.exit(1);
  process.on("exit", kill).on("SIGINT", interrupted).on("SIGTERM", interrupted);

  async function send(method, path, body) {
    const options = { method, body: JSON.stringify(body), signal: AbortSignal.timeout(2 * PATIENCE_MS) };
    const response = await fetch(`http://127.0.0.1:${port}${path}`, options);
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit: ${value.error}: ${value.message}`);
    return value;
  }
  async function stop() {
    process.off("exit", kill).off("SIGINT", interrupted).off("SIGTERM", interrupted);
    kill();
    await closed;
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }
  await eventually(() => send("GET", "/status"));
  return { send, stop };
}

/** An engine, as engines.js describes it. */
export async function launchWebKit() {
  const driver = await startDriver();
  const { sessionId } = await driver.send("POST", "/session", { capabilities: {} });
  const send = (method, path, body) => driver.send(method, `/session/${sessionId}${path}`, body);
  const firstWindow = await send("GET", "/window");
  let queue = Promise.resolve();

  /** WebDriver has one current window, so the commands of different windows take turns. */
  function inWindow(handle, method, path, body) {
    const turn = queue.then(() => send("POST", "/window", { handle })).then(() => send(method, path, body));
    queue = turn.catch(() => {});
    return turn;
  }

  async function newPage(viewport) {
    const { handle } = await inWindow(firstWindow, "POST", "/window/new", { type: "window" });
    const post = (path, body = {}) => inWindow(handle, "POST", path, body);
    const evaluate = (work, argument = null) =>
      post("/execute/sync", { script: `return (${work})(arguments[0])`, args: [argument] });
    const act = (source) => post("/actions", { actions: [source] });

    // The window is taller than the page by its toolbar.
    const toolbar = await evaluate(() => outerHeight - innerHeight);
    await post("/window/rect", { width: viewport.width, height: viewport.height + toolbar });

    return {
      evaluate,
      goto: (url) => post("/url", { url }),
      reload: () => post("/refresh"),
      close: () => inWindow(handle, "DELETE", "/window"),
      clickAt({ x, y }) {
        const actions = [
          { type: "pointerMove", x, y },
          { type: "pointerDown", button: 0 },
          { type: "pointerUp", button: 0 },
        ];
        return act({ type: "pointer", id: "mouse", actions });
      },
      press(key) {
        const value = KEYS[key] ?? key;
        const actions = [
          { type: "keyDown", value },
          { type: "keyUp", value },
        ];
        return act({ type: "key", id: "keyboard", actions });
      },
      screenshot: async (path) => writeFile(path, await inWindow(handle, "GET", "/screenshot"), "base64"),
    };
  }

  return { newPage, close: driver.stop };
}
