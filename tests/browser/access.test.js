// No axe violation on any view, in either theme.

import assert from "node:assert/strict";
import { test } from "node:test";
import { AxeBuilder } from "@axe-core/playwright";
import { DESKTOP, PHONE } from "./support/browser.js";
import { suite } from "./support/suite.js";
import { partyTour, soloTour } from "./support/tour.js";

const site = suite();

for (const [colorScheme, device] of [
  ["light", DESKTOP],
  ["dark", PHONE],
]) {
  for (const tour of [soloTour, partyTour]) {
    test(`${tour.name} has no axe violation in the ${colorScheme} theme`, async () => {
      const found = [];
      // Colours are judged at rest, not halfway through a fade.
      await tour(site, { ...device, colorScheme, reducedMotion: "reduce" }, async (view, page) => {
        const { violations } = await new AxeBuilder({ page })
          .setLegacyMode()
          .options({ resultTypes: ["violations"] })
          .analyze();
        found.push(
          ...violations.map(({ id, nodes }) => `${view}: ${id} at ${nodes.map(({ target }) => target).join(", ")}`),
        );
      });
      assert.deepEqual(found, []);
    });
  }
}
