// A party before a round: the invite, the people, and the host's choices.

import { modeAbout, modeInfo, roundTitle } from "../lib/catalog.js";
import { h, refill } from "../lib/dom.js";
import { nameForm } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { me } from "../lib/storage.js";
import { button, link } from "../lib/ui.js";
import { isHost, isWatching } from "../session/state.js";
import "../session/taps.js";
import { invite } from "./invite.js";
import { applyOptions, optionsForm } from "./options.js";
import { roster, switches } from "./roster.js";
import { modePicker } from "./setup.js";

useStyles("css/party.css", "css/forms.css");

/** @param {Context} context @returns {Part} */
export function lobby(context) {
  const { session, send, ask, projector } = context;
  const host = isHost(context);
  const people = roster(context);
  const door = switches(context);
  const heading = h("div");
  const picker = h("div");
  const form = h("div");
  const hint = h("p", { class: "muted", role: "status" });
  const start = button([icon("play"), t("start")], () => send({ type: "start" }), "primary large");
  const screen = link(`#/tv/${session.code}`, [icon("screen"), t("projector")]);
  screen.target = "_blank";

  const member = !isWatching(context);
  const own = member ? [nameForm(me()?.name, (name) => ask?.({ type: "rename", name }, "welcome")), door.el] : [];
  const cards = [
    !projector && h("div", "card entry", invite(context), host && [screen, own]),
    h("div", "stack main", [
      member && !host && h("div", "card", own),
      h("div", "card", people.el),
      host && h("div", "card", h("h2", "", t("mode")), picker, h("details", "", h("summary", "", t("options")), form)),
    ]),
  ];
  const joiner = !member && !projector && link(`#/join/${session.code}`, t("join.this"), "primary");
  const top = h("div", "sheet-top", heading, h("div", "row", hint, host && start, joiner));
  const el = h("div", `sheet lobby ${host ? "hosting" : ""}`, top, h("div", "columns", cards));

  function update() {
    const round = (session.party?.rounds ?? 0) + 1;
    const missing =
      (modeInfo(session.game, session.mode)?.min_seats ?? 1) - session.players.filter(({ left }) => !left).length;
    const waiting = missing > 0 ? t("lobby.needs", { n: missing }) : !host && t("await.start");
    start.disabled = missing > 0;
    refill(hint, waiting, () => waiting);
    refill(heading, [session.game, session.mode, round, session.ranked], () => [
      h("p", "eyebrow", t("round", { n: round }), !session.ranked && ` · ${t("unranked")}`),
      h("h1", "", roundTitle(session)),
      h("p", "muted", modeAbout(session)),
    ]);
    people.update();
    door.update();
    if (!host) return;
    refill(picker, [session.game, session.mode], () => modePicker(session, (next) => send({ type: "again", ...next })));
    refill(form, [session.game, session.mode, session.options, session.ranked], () =>
      optionsForm(session, session.game, (options, changed) => changed && applyOptions(context, session, options)),
    );
  }
  return { el, update };
}
