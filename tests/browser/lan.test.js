// `--lan` on machines with several networks. The tests run in namespaces of their own, and make those networks there.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { DESKTOP, launch, newTab } from "./support/browser.js";

const BINARY = process.env.GRIDCADE_BIN ?? fileURLToPath(new URL("../../target/debug/gridcade", import.meta.url));
const HOME = "http://127.0.0.1:8080/";
const [WIFI, CABLE, DOCKER, VPN] = ["192.168.1.20", "10.0.0.5", "172.17.0.1", "10.8.0.2"];

/** Runs the binary on a file system that holds little else, so that the test says whether it is a container's. */
const ISOLATED = `
  mount -t tmpfs none "$1" && cd "$1"
  for folder in usr bin lib lib64 dev; do
    if [ -e /$folder ]; then mkdir $folder && mount --rbind /$folder $folder; fi
  done
  static=$(dirname "$3")
  mkdir -p ".$static" && mount --bind "$static" ".$static"
  touch gridcade $4 && mount --bind "$2" gridcade
  exec chroot . /gridcade --lan --store memory`;

const ip = (command) => execFileSync("ip", command.split(" "));

function plugIn(t, name, address) {
  ip(`link add ${name} up type veth peer name ${name}-far`);
  ip(`link set ${name}-far up`);
  ip(`address add ${address}/24 dev ${name}`);
  t.after(() => ip(`link delete ${name}`));
}

/** Starts a server, and returns the line in which it says how others get in. */
async function serve(t, { container = false } = {}) {
  const root = mkdtempSync(`${tmpdir()}/gridcade-`);
  const page = fileURLToPath(new URL("../../static/index.html", import.meta.url));
  const script = ["sh", "-ec", ISOLATED, "sh", root, BINARY, page, container ? ".dockerenv" : ""];
  const child = spawn("unshare", ["--mount", ...script], {
    env: { PATH: process.env.PATH },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  t.after(async () => {
    child.kill();
    await closed;
    rmdirSync(root);
  });
  const lines = [];
  for await (const line of createInterface(child.stdout)) if (lines.push(line) === 3) return line;
  throw new Error("the server did not start");
}

const invite = async (query = "", headers = {}) => (await fetch(`${HOME}invite?${query}`, { headers })).json();
const offered = async () => (await invite()).addresses.map(({ address }) => address);

function udpPacketsSent() {
  const rows = readFileSync("/proc/self/net/snmp", "utf8").split("\n");
  const [names, counts] = rows.filter((row) => row.startsWith("Udp:")).map((row) => row.split(" "));
  return Number(counts[names.indexOf("OutDatagrams")]);
}

async function hostParty(t) {
  const browser = await launch();
  t.after(() => browser.close());
  const context = await browser.newContext({ ...DESKTOP, locale: "en-US" });
  const lobby = await newTab(context);
  await lobby.goto(`${HOME}#/host/snake`);
  await lobby.locator(".invite .qr > *").waitFor();
  return { context, lobby };
}

function inNamespace() {
  ip("link set lo up");
  // A link's IPv6 address would otherwise come a second or two late, and Chromium drops its requests at such a change.
  const checksForDuplicates = "/proc/sys/net/ipv6/conf/default/accept_dad";
  if (existsSync(checksForDuplicates)) writeFileSync(checksForDuplicates, "0");

  test("the invite follows the networks as they change, and looks without sending", async (t) => {
    assert.match(await serve(t), /on no network/);
    assert.equal((await invite()).obstacle, "offline");

    plugIn(t, "docker0", DOCKER);
    plugIn(t, "wlan0", WIFI);
    assert.deepEqual(await offered(), [WIFI, DOCKER], "a hotspot with no route");
    plugIn(t, "eth0", CABLE);
    ip("route add default via 192.168.1.1");
    assert.deepEqual(await offered(), [WIFI, CABLE, DOCKER], "the default route");
    ip("link set eth0 down");
    plugIn(t, "tap0", VPN);
    ip("route replace default dev tap0");
    assert.deepEqual(await offered(), [WIFI, DOCKER, VPN], "a VPN has the route, and the cable is out");

    assert.equal((await invite(`address=${VPN}`)).url, `http://${VPN}:8080/`);
    assert.equal((await invite(`address=${CABLE}`)).url, `http://${WIFI}:8080/`, "a choice that is gone");
    assert.equal((await invite(`page=http://${DOCKER}:8080/`)).url, `http://${DOCKER}:8080/`);
    assert.deepEqual((await invite("page=https://example.org/")).addresses, []);
    assert.deepEqual((await invite("", { "X-Forwarded-For": "192.168.1.77" })).addresses, []);
    assert.equal(udpPacketsSent(), 0);
  });

  test("the host's choice reaches the projector, and outlasts a reload", async (t) => {
    plugIn(t, "wlan0", WIFI);
    plugIn(t, "eth0", CABLE);
    ip("route add default via 192.168.1.1");
    assert.equal(await serve(t), `Others can join at http://${WIFI}:8080`);
    const { context, lobby } = await hostParty(t);
    const projector = await newTab(context);
    await projector.goto(HOME + (await lobby.getByRole("link", { name: "Open projector view" }).getAttribute("href")));
    await projector.getByText(`${WIFI}:8080`).waitFor();
    const firstCode = await projector.locator(".qr").innerHTML();

    await lobby.getByLabel("Try another address").selectOption(CABLE);
    for (const page of [lobby, projector]) await page.getByText(`${CABLE}:8080`).waitFor();
    assert.notEqual(await projector.locator(".qr").innerHTML(), firstCode);
    assert.equal(await projector.locator(".invite select").count(), 0);
    for (const page of [lobby, projector]) {
      await page.reload();
      await page.getByText(`${CABLE}:8080`).waitFor();
    }
    assert.equal(await lobby.getByLabel("Try another address").inputValue(), CABLE);
    assert.deepEqual([...lobby.faults, ...projector.faults], []);
  });

  test("a container's own address is not offered, and the host is told what to do", async (t) => {
    plugIn(t, "eth0", "172.17.0.2");
    ip("route add default via 172.17.0.1");
    assert.match(await serve(t, { container: true }), /container.*GRIDCADE_PUBLIC_URL/);
    const { url, reachable, addresses } = await invite();
    assert.deepEqual({ url, reachable, addresses }, { url: HOME, reachable: false, addresses: [] });
    assert.equal((await invite(`page=http://${WIFI}:8080/`)).reachable, true);
    const { lobby } = await hostParty(t);
    await lobby.getByText("runs in a container").waitFor();
  });
}

if (process.argv.includes("--in-namespace")) {
  inNamespace();
} else {
  test("--lan, on networks of the test's own", () => {
    const command = ["--map-root-user", "--net", process.execPath, fileURLToPath(import.meta.url), "--in-namespace"];
    const env = { ...process.env, NODE_TEST_CONTEXT: undefined, PATH: `${process.env.PATH}:/usr/sbin` };
    const { status, stdout, stderr } = spawnSync("unshare", command, { env, encoding: "utf8" });
    assert.equal(status, 0, stdout + stderr);
  });
}
