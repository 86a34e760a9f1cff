// Chooses the next round's game and mode, from what the server lists.

import { games, isDaily, isSolo, modeAbout, roundTitle } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { choice } from "../lib/forms.js";
import { t } from "../lib/i18n.js";

/**
 * Offers the solo modes in a solo session, and the others in a party. A daily challenge has a session of its own.
 * @type {(session: Session, choose: (round: {game: string, mode: string}) => void) => HTMLElement}
 */
export function modePicker(session, choose) {
  const rounds = games.flatMap(({ game, modes }) =>
    modes.filter((mode) => isSolo(mode) === session.party?.solo && !isDaily(mode)).map(({ mode }) => ({ game, mode })),
  );
  const chosen = rounds.findIndex(({ game, mode }) => game === session.game && mode === session.mode);
  const picker = choice(
    "round",
    t("mode"),
    rounds.map((round, index) => [
      String(index),
      h("span", "", h("b", "", roundTitle(round)), h("small", "", modeAbout(round))),
    ]),
    String(chosen),
    (index) => choose(rounds[Number(index)]),
  );
  picker.classList.add("tall");
  return picker;
}
