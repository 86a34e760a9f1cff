// A crowd between rounds: its teams with their head counts and wins, and the voter's own team.

import { h, refill, setVariables } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { icon } from "../lib/pixels.js";
import { nameTag, seatColor } from "../lib/ui.js";
import { playerAt } from "../session/state.js";

useStyles("crowd/teams.css");

/** @type {(session: Session, seat: number) => string} */
export const headCount = (session, seat) => t("team.heads", { n: session.teams?.[seat] ?? 0 });

/** @type {(session: Session, player: Player) => HTMLElement} */
function teamTile(session, player) {
  const { party } = session;
  const wins = party?.standings.find(({ id }) => id === player.id)?.wins ?? 0;
  const tile = h("li", "", [
    nameTag(player),
    player.team && h("span", "heads", headCount(session, player.seat)),
    !!party?.rounds && h("span", "wins", icon("cup"), t("team.wins", { n: wins })),
  ]);
  return setVariables(tile, { color: seatColor(player.seat) });
}

/** Shows only in a crowd. @param {Context} context @returns {{el: HTMLElement, update(): void}} */
export function teamsCard({ session }) {
  const el = h("div", "card teams");
  function update() {
    el.hidden = !session.beat_ms;
    const players = session.players.filter(({ left, removed }) => session.beat_ms && !left && !removed);
    const own = playerAt(session, session.team ?? -1);
    refill(el, [players, own, session.teams, session.party?.standings], () => [
      h("h2", "", own ? t("team.you", { name: own.name }) : t("teams")),
      own && h("p", "muted", t("team.how")),
      h("ul", "", ...players.map((player) => teamTile(session, player))),
    ]);
    el.classList.toggle("own", !!own);
    if (own) setVariables(el, { color: seatColor(own.seat) });
  }
  return { el, update };
}
