// Lighthouse's mobile scores. It is large, so npx fetches it for this run only.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { CHROMIUM_FLAGS, chromiumPath } from "../../tests/browser/support/browser.js";
import { startServer } from "../../tests/browser/support/server.js";
import { report } from "./rig.js";

const audit = (hash) => async () => {
  const server = await startServer();
  const flags = ["--headless", "--no-sandbox", ...CHROMIUM_FLAGS.map((flag) => flag.replace(/=(.*)/, '="$1"'))];
  const options = [
    "--output=json",
    "--quiet",
    "--no-enable-error-reporting",
    "--only-categories=performance,accessibility",
  ];
  const command = [
    "--yes",
    "lighthouse@13",
    `http://127.0.0.1:${server.port}/${hash}`,
    ...options,
    `--chrome-flags=${flags.join(" ")}`,
  ];
  try {
    const env = { ...process.env, CHROME_PATH: chromiumPath() };
    const { categories, audits } = JSON.parse(
      (await promisify(execFile)("npx", command, { env, maxBuffer: 1e8 })).stdout,
    );
    const scores = Object.values(categories).map(({ id, score }) => [id, Math.round(100 * score)]);
    const metrics = ["largest-contentful-paint", "total-blocking-time", "cumulative-layout-shift"];
    return Object.fromEntries([...scores, ...metrics.map((id) => [id, audits[id].displayValue])]);
  } finally {
    await server.stop();
  }
};

await report({ home: audit(""), tiles: audit("#/play/2048/classic"), snake: audit("#/play/snake/classic") });
