// What stands above a daily challenge's leaderboard: the day, the way to other days, and the twist.

import { modeAbout } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { iconButton, link } from "../lib/ui.js";
import { codeOf, get, withQuery } from "../net/http.js";
import { word } from "./words.js";

useStyles("css/field.css", "daily/daily.css");

const DAY_MS = 86_400_000;

/** It is null if the server refuses the date. @param {string} date */
export async function challengesOn(date) {
  try {
    return /** @type {Server.DailyChallenges} */ (await get("daily", { date }));
  } catch (error) {
    if (date && codeOf(error) === "bad_request") return null;
    throw error;
  }
}

/** `go` is given "" for today. @type {(daily: Server.DailyChallenges, game: string, go: (date: string) => void) => Child} */
export function dayHeader({ date, today, challenges }, game, go) {
  const isToday = date === today;
  const goTo = (/** @type {string} */ day) => go(day >= today ? "" : day);
  /** @type {(name: string, days: number) => HTMLElement} */
  const step = (name, days) => {
    const day = new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);
    const el = iconButton("play", word(`board.${name}`), () => goTo(day));
    return Object.assign(el, { id: `day-${name}`, disabled: day > today });
  };
  const picker = h("input", { id: "day", type: "date", value: date, max: today, "aria-label": word("board.date") });
  // A year that is still being typed is a date too.
  picker.onchange = () => picker.value >= "1970" && goTo(picker.value);
  const play = link(
    withQuery(`#/play/${game}/daily`, { date: !isToday && date }),
    isToday ? t("play") : word("practise"),
  );
  const twist = challenges.find((challenge) => challenge.game === game)?.twist;
  return [
    h("div", "row", step("previous", -1), h("div", "field", picker), step("next", 1), play),
    h("p", "muted", modeAbout({ game, mode: "daily", twist }), isToday && ` ${word("board.sealed")}`),
  ];
}
