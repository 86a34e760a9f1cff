// Photographs every view into shots/, at phone and desktop size in both themes. Run with `npm run shots`.

import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { DESKTOP, inStatus, ofType, PHONE, press } from "./support/browser.js";
import { suite } from "./support/suite.js";
import { partyTour, soloTour } from "./support/tour.js";
import { until } from "./support/wait.js";

const site = suite();
const shoot = (name, page) =>
  page.screenshot({ path: fileURLToPath(new URL(`shots/${name}.png`, import.meta.url)), animations: "disabled" });

for (const [size, device] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
  for (const colorScheme of ["light", "dark"]) {
    test(`${size} ${colorScheme}`, async () => {
      const stop = (view, page) => shoot(`${size}-${colorScheme}-${view}`, page);
      for (const tour of [soloTour, partyTour]) await tour(site, { ...device, colorScheme }, stop);
    });
  }
}

for (const snakes of [2, 8, 32]) {
  test(`arena of ${snakes}`, async () => {
    const desktop = await site.host({ game: "snake", mode: "arena" });
    const phone = await site.visit(`#/join/${desktop.session}`, { ...PHONE, deviceScaleFactor: 2 });
    const tv = await site.visit(`#/tv/${desktop.session}`, { colorScheme: "dark" });
    for (let seat = 2; seat < snakes; seat++) await press(desktop, "Add strong opponent");
    await press(desktop, "Start");
    await until(() => ofType(tv.received, "diff").length > (snakes > 2 ? 120 : 2));
    for (const [role, page] of Object.entries({ desktop, phone, tv })) await shoot(`arena-${snakes}-${role}`, page);
  });
}

for (const [game, mode] of [
  ["2048", "race"],
  ["snake", "battle"],
]) {
  test(`${mode} of 32`, async () => {
    const host = await site.client();
    const { session } = await host.ask({ type: "create", game, mode, play: false, options: { seconds: 30 } });
    for (let seat = 1; seat < 32; seat++) host.send({ type: "add_opponent", level: "strong" });
    const tv = await site.visit(`#/tv/${session}`);
    const phone = await site.visit(`#/join/${session}`, {
      ...PHONE,
      locale: "zh-CN",
      viewport: { width: 740, height: 350 },
    });
    await inStatus(phone, "waiting");
    host.send({ type: "start" });
    await inStatus(phone, "countdown");
    await shoot(`${mode}-32-countdown`, phone);
    await until(async () => (await tv.locator(".time dd").textContent()) < "0:22");
    for (const [role, page] of Object.entries({ phone, tv })) await shoot(`${mode}-32-${role}`, page);
    await phone.setViewportSize({ width: 320, height: 520 });
    await shoot(`${mode}-32-small`, phone);
  });
}
