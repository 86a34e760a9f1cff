// The dialog about one moment of a replay: its link, and the state that a bot received.

import { fill, h } from "../lib/dom.js";
import { copyButton } from "../lib/forms.js";
import { dialog, errorText, nameText } from "../lib/ui.js";
import { getReplay } from "../net/replays.js";
import { followedSeat } from "../session/state.js";
import { updateAddress } from "./address.js";
import { stepText, word } from "./words.js";

/** @type {(playback: import("../session/playback.js").Playback, id: string) => void} */
export function openMoment(playback, id) {
  playback.setPlaying(false);
  const at = playback.position;
  const { session } = playback.stage;
  updateAddress({ at });
  const link = location.origin + location.pathname + location.hash;

  const players = session.players.filter(({ removed }) => !removed);
  const seats = h(
    "select",
    { onchange: fetchState },
    players.map((player) => {
      const selected = player.seat === followedSeat(session);
      return h("option", { value: player.seat, selected }, `${player.seat}: ${nameText(player, players)}`);
    }),
  );
  const state = h("textarea", { class: "state", readonly: true, rows: 7, spellcheck: "false" });
  const failure = h("p", { class: "refusal", role: "alert" });
  const copyState = copyButton(word("moment.copy"), () => state.value);
  copyState.classList.add("primary");

  /** Ahead of the press, since a browser lets a page copy only straight after one. */
  async function fetchState() {
    const seat = seats.value;
    state.value = "";
    copyState.toggleAttribute("disabled", true);
    fill(failure);
    try {
      const snapshot = await getReplay(`${id}/moment`, { at, seat });
      if (seat !== seats.value) return;
      state.value = JSON.stringify(snapshot);
      copyState.toggleAttribute("disabled", false);
    } catch (error) {
      fill(failure, errorText(error));
    }
  }

  const copyLink = copyButton(word("moment.link"), () => link);
  dialog(stepText(playback, at), [
    players.length > 1 && h("label", "field", word("moment.seat"), seats),
    h("label", "field", word("moment.state"), state),
    failure,
    h("div", "row", copyState, copyLink),
  ]);
  fetchState();
}
