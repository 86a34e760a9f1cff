// The operator's page once it is unlocked. Only the figures refresh by themselves, so no row moves under a finger.

import { every, fill, h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { button, errorText } from "../lib/ui.js";
import { codeOf } from "../net/http.js";
import { read } from "./api.js";
import { filters, requestFor, START, viewChoice } from "./filters.js";
import { sessionList } from "./live.js";
import { rowList } from "./rows.js";
import { figure, figures } from "./status.js";
import { toolbar } from "./toolbar.js";
import { word } from "./words.js";

const POLL_MS = 5000;

/** It outlasts the page, so that coming back from a replay finds the same list. */
let place = START;

/** @type {(signal: AbortSignal, onLock: () => void) => HTMLElement} */
export function desk(signal, onLock) {
  const glance = h("div", "glance");
  const views = h("div");
  const controls = h("div", "row filters");
  const list = h("div", "card");
  const tools = toolbar(reload);
  let reports = 0;

  /** @type {import("./filters.js").Go} */
  function go(change) {
    place = { ...place, page: 0, player: null, ...change };
    drawViews();
    fill(controls, filters(place, go));
    loadList();
  }

  function drawViews() {
    refill(views, [place.view, reports], () => viewChoice(place, reports, go));
  }

  async function loadStatus() {
    try {
      const status = /** @type {Server.AdminStatus} */ (await read("status"));
      reports = status.reports ?? 0;
      fill(glance, figures(status));
      drawViews();
    } catch (error) {
      if (codeOf(error) === "bad_token") return onLock();
      fill(glance, figure(word("health"), errorText(error), "", "unwell"));
    }
  }

  async function loadList() {
    const asked = place;
    const { path, query } = requestFor(asked);
    // The old rows must not be ticked while the new ones are on their way.
    list.inert = true;
    tools.offer([]);
    let content;
    try {
      const answer = await read(path, query);
      content = path === "sessions" ? sessionsPage(answer, query.offset + query.limit) : rowsPage(answer);
    } catch (error) {
      content = h("p", "empty", errorText(error));
    }
    if (asked !== place) return;
    fill(list, content);
    list.inert = false;
  }

  /** @type {(answer: unknown, end: number) => Child} */
  function sessionsPage(answer, end) {
    const live = /** @type {Server.LiveSessions} */ (answer);
    return [sessionList(live, reload), pager(live.total > end)];
  }

  /** @param {unknown} answer */
  function rowsPage(answer) {
    const { rows, more } = /** @type {Server.AdminRows} */ (answer);
    if (rows.length === 0) return [h("p", "empty", word(place.search ? "nothing.found" : "nothing")), pager(more)];
    return [rowList(rows, tools.offer, (player) => go({ player })), pager(more)];
  }

  /** @param {boolean} more */
  function pager(more) {
    /** @type {(label: string, page: number) => HTMLElement} */
    const turn = (label, page) =>
      button(label, () => {
        go({ page, player: place.player });
        views.scrollIntoView();
      });
    const previous = place.page > 0 && turn(t("scores.previous"), place.page - 1);
    return h("div", "heading", previous, more && turn(t("scores.next"), place.page + 1));
  }

  function reload() {
    return Promise.all([loadStatus(), loadList()]);
  }

  go(place);
  loadStatus();
  every(POLL_MS, signal, loadStatus);
  const buttons = h("div", "row", button(word("refresh"), reload), button(word("lock"), onLock));
  const heading = h("div", "heading", h("h1", "", word("title")), buttons);
  return h("div", "page narrow admin", heading, glance, views, controls, list, tools.el);
}
