// A party before a round: the invite, the people, the standings, and the host's choices.

import { teamsCard } from "../crowd/teams.js";
import { modeAbout, modeInfo, optionsText, roundTitle } from "../lib/catalog.js";
import { h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { button, link } from "../lib/ui.js";
import { seriesForm } from "../series/form.js";
import { roundText, seriesButtons, seriesUnderWay } from "../series/progress.js";
import { word } from "../series/words.js";
import { isHost, isWatching } from "../session/state.js";
import { serverDecides, switches } from "./controls.js";
import { invite } from "./invite.js";
import { lineNotice } from "./line.js";
import { nameBox } from "./name.js";
import { applyOptions, optionsForm } from "./options.js";
import { roster } from "./roster.js";
import { modePicker } from "./setup.js";
import { leaveButton, projectorLink, sheet } from "./sheet.js";
import { podiumButton, standingsCard } from "./standings.js";

useStyles("css/forms.css");

/** The round's length and its other options, in words. @param {Session} session */
function rulesText({ game, mode, options, beat_ms }) {
  const info = modeInfo(game, mode);
  // In lockstep, a mode that counts moves has no clock.
  const countsMoves = options.lockstep && info?.options?.some(({ name }) => name === "moves");
  if (countsMoves) return optionsText({ ...options, seconds: undefined });
  return optionsText({ seconds: info?.seconds, beat_ms, ...options });
}

/** The host's choice of mode and options. `save` applies options that are only typed. @param {Context} context */
function setupCard(context) {
  const { session, send } = context;
  const picker = serverDecides(h("div"));
  const formPlace = h("div");
  /** @type {ReturnType<typeof optionsForm> | undefined} */
  let form;
  /** @type {(options: Options, changed: boolean) => Promise<void>} */
  async function apply(options, changed) {
    if (changed) await applyOptions(context, session, options);
  }
  function update() {
    refill(picker, [session.game, session.mode], () => modePicker(session, (next) => send({ type: "again", ...next })));
    refill(formPlace, [session.game, session.mode, session.options, session.ranked], () => {
      form = optionsForm(session, session.game, apply);
      return form.el;
    });
  }
  const options = h("details", "", h("summary", "", t("options")), formPlace);
  return { el: h("div", "card", h("h2", "", t("mode")), picker, options), update, save: () => form?.save() };
}

/** @param {Context} context @returns {Part} */
export function lobby(context) {
  const { session, send, projector } = context;
  const host = isHost(context);
  const member = !isWatching(context);
  const name = nameBox(context);
  const door = switches(context);
  const people = roster(context);
  const teams = teamsCard(context);
  const line = lineNotice(context);
  const standings = standingsCard(context, podiumButton(context));
  const setup = host ? setupCard(context) : undefined;
  const heading = h("div");
  const hint = h("p", { class: "muted", role: "status" });

  const saveTyped = async () => (await name.save()) && setup?.save();
  const newSeries = host ? seriesForm(context, saveTyped) : undefined;
  const seriesControls = h("div", "row");

  async function saveAndStart() {
    if (newSeries?.isFilledIn()) newSeries.begin();
    else if (await saveTyped()) send({ type: "start" });
  }
  const start = button([icon("play"), t("start")], saveAndStart, "primary large");
  const joiner = link(`#/join/${session.code}`, t("join.this"), "primary");

  const own = [name.el, door.el];
  const entry = !projector && h("div", "card entry", invite(context), host && [projectorLink(session), own]);
  const ownCard = h("div", "card", !host && own);
  const peopleCard = h("div", "card", people.el);
  const cards = [line.el, teams.el, ownCard, peopleCard, setup?.el, newSeries?.el, standings.el];
  const page = sheet(context, host ? "lobby hosting" : "lobby", {
    heading,
    actions: [hint, leaveButton(context), host && [seriesControls, start], !member && !projector && joiner],
    body: h("div", "columns", entry, h("div", "stack main", cards)),
  });

  function update() {
    const series = seriesUnderWay(session);
    const round = series ? roundText(series) : t("round", { n: (session.party?.rounds ?? 0) + 1 });
    const seated = session.players.filter(({ left }) => !left).length;
    const missing = (modeInfo(session.game, session.mode)?.min_seats ?? 1) - seated;
    const awaited = series?.status === "paused" ? word("paused") : !host && t("await.start");
    const waiting = missing > 0 ? t("lobby.needs", { n: missing }) : awaited;
    // In a crowd, the teams say all that anyone but the host needs.
    ownCard.hidden = host || !member || !!session.beat_ms;
    peopleCard.hidden = !host && !!session.beat_ms;
    start.disabled = missing > 0;
    // Nothing can be set up while a series is under way.
    for (const el of [start, setup?.el, newSeries?.el]) if (el) el.hidden = !!series;
    refill(seriesControls, series?.status, () => series && seriesButtons(context));
    newSeries?.update(missing <= 0);
    joiner.hidden = !!session.party?.locked;
    refill(hint, waiting, () => waiting);
    refill(heading, [session.game, session.mode, round, session.ranked, session.options], () => [
      h("p", "eyebrow", round, !session.ranked && ` · ${t("unranked")}`),
      h("h1", "", roundTitle(session)),
      h("p", "muted", modeAbout(session)),
      h("p", "rules", rulesText(session)),
    ]);
    for (const part of [page, name, line, teams, people, door, standings, setup]) part?.update();
  }
  return { el: page.el, update, beforeRemoval: name.beforeRemoval };
}
