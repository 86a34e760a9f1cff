// Who is in a party, and the host's controls over who may be.

import { gameInfo } from "../lib/catalog.js";
import { h, refill } from "../lib/dom.js";
import { toggle } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { me } from "../lib/storage.js";
import { badge, button, confirmThen, iconButton, nameTag, nameText, swatch } from "../lib/ui.js";
import { benched, isHost } from "../session/state.js";

useStyles("css/standings.css");

/** @param {Context} context @returns {Required<Part>} */
export function roster(context) {
  const { session, send } = context;
  const heading = h("h2");
  const list = h("ul", "people");
  const adders = h("div", "row");
  /** @param {Server.Level} level */
  const adder = (level) =>
    button([icon("bot"), t(`opponent.add.${level}`)], () => send({ type: "add_opponent", level }));

  /** @type {(person: Person & Partial<Player>, crowd: Person[]) => HTMLElement} */
  function chip(person, crowd) {
    const mine = !context.projector && person.id === me()?.id;
    const label = t("remove.name", { name: nameText(person, crowd) });
    const remove = () => send({ type: "remove", player: person.id });
    const ask = () => confirmThen(t("remove.ask", { name: nameText(person, crowd) }), t("remove"), remove);
    const remover = isHost(context) && !mine && iconButton("close", label, person.opponent ? remove : ask);
    if (remover) remover.id = `remove-${person.id}`;
    return h(
      "li",
      `${mine ? "mine" : ""} ${person.connected === false ? "out" : ""}`,
      person.seat === undefined ? badge("eye", t("bench")) : swatch(person.seat),
      nameTag(person, crowd),
      person.id === session.party?.host && badge("crown", t("host")),
      person.connected === false && badge("signal", t("dropped")),
      remover,
    );
  }

  return {
    el: h("div", "roster stack", heading, list, adders),
    update() {
      const players = session.players.filter((player) => !player.left);
      const crowd = [...players, ...(session.party?.bench ?? [])];
      refill(heading, players.length, () => t("players", { n: players.length }));
      refill(list, [crowd, session.party?.host], () => crowd.map((person) => chip(person, crowd)));
      adders.hidden = !(isHost(context) && gameInfo(session.game)?.opponents);
      refill(adders, adders.hidden, () => !adders.hidden && [adder("easy"), adder("strong")]);
    },
  };
}

/**
 * The switches that this player may use: their own seat, and for the host the door.
 * @param {Context} context
 * @returns {Required<Part>}
 */
export function switches(context) {
  const { session, send } = context;
  const el = h("div", "switches");
  const update = () => {
    const { solo, matched, locked = false, private: unlisted } = session.party ?? {};
    const playing = session.seat !== null || !!benched(session)?.play;
    const member = !solo && !matched && (session.seat !== null || !!benched(session));
    const host = isHost(context);
    refill(el, [member, playing, host, locked, unlisted], () => [
      member && toggle("sit", t("sit"), playing, (play) => send({ type: "sit", play })),
      host && toggle("listed", t("door.listed"), !unlisted, (listed) => send({ type: "door", private: !listed })),
      host && !solo && toggle("locked", t("door.locked"), locked, (shut) => send({ type: "door", locked: shut })),
    ]);
  };
  return { el, update };
}
