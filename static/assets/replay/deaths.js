// A round's deaths: marks on the timeline, and a list with their causes. Each leads to its moment.

import { h, refill, setVariables } from "../lib/dom.js";
import { seatColor } from "../lib/ui.js";
import { followedSeat } from "../session/state.js";
import { stepText, word } from "./words.js";

/** @typedef {import("../session/playback.js").Playback} Playback */
/** @typedef {ReturnType<Playback["deaths"]>[number]} Death */

/** A timeline has no room to tell more marks apart. */
const MOST_MARKS = 200;
/** A long arena has too many deaths for one list, which then holds those around the position. */
const MOST_LISTED = 500;

/** Nothing, for a round in which nobody dies. @param {Playback} playback */
export function deathsOnTimeline(playback) {
  const deaths = playback.deaths();
  if (deaths.length === 0) return undefined;
  const title = word("deaths", { n: deaths.length });
  const list = h("select", { class: "deaths", "aria-label": title });
  /** @param {Death} death */
  const textOf = (death) => word("death", { step: stepText(playback, death.position), cause: death.text });

  /** @param {Death} death */
  function goTo(death) {
    playback.jump(death.position);
    list.value = String(deaths.indexOf(death));
    // The list may be too narrow for the whole of it.
    playback.stage.notice(death.text);
  }

  /** The list shows a death only at its moment. */
  function update() {
    const { position } = playback;
    const latest = deaths.findLastIndex((death) => death.position <= position);
    const first = Math.floor(Math.max(latest, 0) / MOST_LISTED) * MOST_LISTED;
    refill(list, first, () => {
      // The extra one leads on to the next part of the list.
      const listed = deaths.slice(first, first + MOST_LISTED + 1);
      const options = listed.map((death, index) => h("option", { value: first + index }, textOf(death)));
      return [h("option", { value: -1, hidden: true, disabled: true }, title), options];
    });
    if (deaths[latest]?.position !== position) list.value = "-1";
    else if (deaths[Number(list.value)]?.position !== position) list.value = String(latest);
  }

  /** @param {Death} death */
  function mark(death) {
    const el = h("i", { title: textOf(death), onclick: () => goTo(death) });
    return setVariables(el, { at: death.position / playback.last, color: seatColor(death.seat) });
  }

  list.onchange = () => goTo(deaths[Number(list.value)]);
  // An open list must not change under the pointer.
  list.onfocus = () => playback.setPlaying(false);
  const marks = h("div", { class: "marks", "aria-hidden": "true" }, marked(deaths, playback).map(mark));
  return { marks, list, update };
}

/**
 * Of deaths that are too close together, the followed player's has the mark.
 * @type {(deaths: Death[], playback: Playback) => Death[]}
 */
function marked(deaths, { last, stage }) {
  const followed = followedSeat(stage.session);
  /** @type {Map<number, Death>} */
  const byPlace = new Map();
  for (const death of deaths) {
    const place = Math.round((death.position / last) * MOST_MARKS);
    if (!byPlace.has(place) || death.seat === followed) byPlace.set(place, death);
  }
  return [...byPlace.values()];
}
