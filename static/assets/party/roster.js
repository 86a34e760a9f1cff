// Who is in a party, and the host's controls over who may be.

import { gameInfo } from "../lib/catalog.js";
import { h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { me } from "../lib/storage.js";
import { badge, button, confirmThen, iconButton, nameTag, nameText, swatch } from "../lib/ui.js";
import { isHost } from "../session/state.js";
import { aliases } from "./aliases.js";
import { present } from "./roles.js";

useStyles("css/standings.css");

/** @typedef {Person & Partial<Player> & {play?: boolean}} Member */

/** Those who have gone, and whose names may still be on a screen. @param {Session} session @returns {Person[]} */
function departed(session) {
  const { party, players } = session;
  /** @type {Member[]} */
  const named = [...(party?.gone ?? []), ...(party?.standings ?? []), ...players.filter(({ removed }) => !removed)];
  /** @type {Map<string, Person>} */
  const byId = new Map();
  for (const person of named) if (!person.team) byId.set(person.id, person);
  for (const { id } of present(session)) byId.delete(id);
  return [...byId.values()];
}

/** @type {(context: Context, person: Person, crowd: Person[]) => Child} */
function removeButton(context, person, crowd) {
  const { party } = context.session;
  if (!isHost(context) || person.id === party?.host || person.id === party?.founder) return null;
  const name = nameText(person, crowd);
  const remove = () => context.send({ type: "remove", player: person.id });
  const ask = () => confirmThen(t("remove.ask", { name }), t("remove"), remove);
  const el = iconButton("close", t("remove.name", { name }), person.opponent ? remove : ask);
  el.id = `remove-${person.id}`;
  return el;
}

/** @param {Member} member */
function seatMark({ seat, play }) {
  if (seat !== undefined) return swatch(seat);
  return play ? badge("step", t("bench.next")) : badge("eye", t("bench"));
}

/** @type {(context: Context, member: Member, crowd: Person[]) => HTMLElement} */
function memberChip(context, member, crowd) {
  const mine = !context.projector && member.id === me()?.id;
  const dropped = member.connected === false;
  return h(
    "li",
    `${mine ? "mine" : ""} ${dropped ? "out" : ""}`,
    seatMark(member),
    nameTag(member, crowd),
    member.id === context.session.party?.host && badge("crown", t("host")),
    dropped && badge("signal", t("dropped")),
    removeButton(context, member, crowd),
  );
}

/** @param {Context} context @returns {{el: HTMLElement, update(): void}} */
export function roster(context) {
  const { session, send } = context;
  const heading = h("h2");
  const list = h("ul", "people");
  const adders = h("div", "row");
  const goneList = h("ul", "people");
  const goneSection = h("div", "departed stack", h("h3", "muted", t("gone")), goneList);
  const names = aliases(context);
  /** @param {Server.Level} level */
  const adder = (level) =>
    button([icon("bot"), t(`opponent.add.${level}`)], () => send({ type: "add_opponent", level }));

  function update() {
    const host = isHost(context);
    /** @type {Member[]} */
    const members = present(session);
    const gone = host ? departed(session) : [];
    const crowd = [...members, ...gone];
    const voters = (session.teams ?? []).reduce((sum, heads) => sum + heads, 0);
    const playing = members.filter(({ play }) => play !== false).length + voters;
    refill(heading, playing, () => t("players", { n: playing }));
    refill(list, [crowd, session.party?.host], () => members.map((member) => memberChip(context, member, crowd)));
    goneSection.hidden = gone.length === 0;
    refill(goneList, crowd, () =>
      gone.map((person) => h("li", "", nameTag(person, crowd), removeButton(context, person, crowd))),
    );
    names.update(crowd);
    adders.hidden = !(host && gameInfo(session.game)?.opponents);
    refill(adders, adders.hidden, () => !adders.hidden && [adder("easy"), adder("strong")]);
  }
  return { el: h("div", "roster stack", heading, list, adders, goneSection, names.el), update };
}
