// A party before a round: the invite, the people, and the host's choices.

import { modeAbout, modeInfo, roundTitle } from "../lib/catalog.js";
import { h, refill } from "../lib/dom.js";
import { nameForm } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { me } from "../lib/storage.js";
import { button, link } from "../lib/ui.js";
import { isHost, isWatching } from "../session/room.js";
import "../session/taps.js";
import { invite } from "./invite.js";
import { applyOptions, optionsForm } from "./options.js";
import { roster, switches } from "./roster.js";
import { modePicker } from "./setup.js";

useStyles("css/party.css", "css/forms.css");

/** @param {Table} table @returns {Part} */
export function lobby(table) {
  const { room, send, ask, projector } = table;
  const host = isHost(table);
  const people = roster(table);
  const door = switches(table);
  const heading = h("div");
  const picker = h("div");
  const form = h("div");
  const hint = h("p", { class: "muted", role: "status" });
  const start = button([icon("play"), t("start")], () => send({ type: "start" }), "primary large");
  const screen = link(`#/tv/${room.session}`, [icon("screen"), t("projector")]);
  screen.target = "_blank";

  const member = !isWatching(table);
  const own = member ? [nameForm(me()?.name, (name) => ask?.({ type: "rename", name }, "welcome")), door.el] : [];
  const cards = [
    !projector && h("div", "card entry", invite(table), host && [screen, own]),
    h("div", "stack main", [
      member && !host && h("div", "card", own),
      h("div", "card", people.el),
      host && h("div", "card", h("h2", "", t("mode")), picker, h("details", "", h("summary", "", t("options")), form)),
    ]),
  ];
  const joiner = !member && !projector && link(`#/join/${room.session}`, t("join.this"), "primary");
  const top = h("div", "sheet-top", heading, h("div", "row", hint, host && start, joiner));
  const el = h("div", `sheet lobby ${host ? "hosting" : ""}`, top, h("div", "columns", cards));

  function update() {
    const round = (room.party?.rounds ?? 0) + 1;
    const missing = (modeInfo(room.game, room.mode)?.min_seats ?? 1) - room.players.filter(({ left }) => !left).length;
    const waiting = missing > 0 ? t("lobby.needs", { n: missing }) : !host && t("await.start");
    start.disabled = missing > 0;
    refill(hint, waiting, () => waiting);
    refill(heading, [room.game, room.mode, round, room.ranked], () => [
      h("p", "eyebrow", t("round", { n: round }), !room.ranked && ` · ${t("unranked")}`),
      h("h1", "", roundTitle(room)),
      h("p", "muted", modeAbout(room)),
    ]);
    people.update();
    door.update();
    if (!host) return;
    refill(picker, [room.game, room.mode], () => modePicker(room, (next) => send({ type: "again", ...next })));
    refill(form, [room.game, room.mode, room.options, room.ranked], () =>
      optionsForm(room, room.game, (options, changed) => changed && applyOptions(table, room, options)),
    );
  }
  return { el, update };
}
