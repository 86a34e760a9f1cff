// The lobby's card for beginning a series.

import { gameInfo, modeInfo } from "../lib/catalog.js";
import { fill, h, refill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { useStyles } from "../lib/load.js";
import { confirmed, errorText } from "../lib/ui.js";
import { applyOptions, optionsOf } from "../party/options.js";
import { isFounder } from "../party/roles.js";
import { word } from "./words.js";

useStyles("series/series.css");

const ROUNDS = { min: 1, max: 10_000 };
const USUAL_ROUNDS = { people: 5, bots: 100 };

/** Whether the seats, but for the host's own, are all bots' and opponents'. @param {Session} session */
function isForBots({ game, mode, beat_ms, players, seat }) {
  const others = players.filter((player) => !player.left && player.seat !== seat);
  const options = [...(gameInfo(game)?.options ?? []), ...(modeInfo(game, mode)?.options ?? [])];
  const hasLockstep = !beat_ms && options.some(({ name }) => name === "lockstep");
  const isContest = others.length > 1 && others.every(({ bot, opponent }) => bot || opponent);
  // A seated host with only opponents for company is there to play.
  return hasLockstep && isContest && (seat === null || others.some(({ bot }) => bot));
}

/** @type {(label: string) => {el: HTMLElement, input: HTMLInputElement}} */
function switchedOn(label) {
  const input = h("input", { type: "checkbox", checked: true });
  return { el: h("label", "toggle", input, label), input };
}

/**
 * @param {Context} context
 * @param {() => Promise<boolean | undefined>} saveTyped saves the lobby's other boxes, and says whether that worked
 */
export function seriesForm(context, saveTyped) {
  const { session, send } = context;
  const box = h("input", { name: "rounds", inputmode: "numeric", autocomplete: "off", size: 6 });
  const quick = switchedOn(word("quick"));
  const reset = switchedOn(word("reset"));
  const aside = h("small", "muted");
  const failure = h("p", { class: "answer refusal", role: "alert" });
  const begin = h("button", "button", word("begin"));
  /** A second press does nothing while the first is being carried out. */
  let isBeginning = false;

  /** An empty box means the number that it suggests. "1,000" and a Chinese keyboard's digits count too. */
  function typedRounds() {
    const digits = box.value.normalize("NFKC").replace(/\s|,(?=\d{3})/g, "");
    return Number(digits || box.placeholder);
  }

  async function letBotsPlayAlone() {
    if (!session.options.lockstep) await applyOptions(context, session, { ...optionsOf(session), lockstep: true });
    if (session.seat !== null) send({ type: "sit", play: false });
  }

  async function submit() {
    const rounds = typedRounds();
    const isValid = Number.isInteger(rounds) && rounds >= ROUNDS.min && rounds <= ROUNDS.max;
    box.setAttribute("aria-invalid", String(!isValid));
    fill(failure, !isValid && t("options.integer", ROUNDS));
    if (!isValid) return box.focus();
    const resets = !reset.el.hidden && reset.input.checked;
    if (resets && !(await confirmed(t("podium.reset.ask"), word("begin")))) return;
    if (!(await saveTyped())) return;
    if (!quick.el.hidden && quick.input.checked) await letBotsPlayAlone();
    send({ type: "series", rounds, reset: resets });
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (isBeginning) return;
    isBeginning = true;
    await submit().catch((error) => fill(failure, errorText(error)));
    isBeginning = false;
  }

  const row = h("div", "row begin-series", h("label", "field", word("rounds"), box), begin);
  const form = h("form", { class: "stack", onsubmit }, h("div", "switches", quick.el, aside, reset.el), row, failure);
  const el = h("div", "card", h("h2", "", word("series")), h("p", "muted", word("about")), form);

  /** @param {boolean} canBegin */
  function update(canBegin) {
    const forBots = isForBots(session);
    const standsAside = forBots && session.seat !== null;
    box.placeholder = String(forBots ? USUAL_ROUNDS.bots : USUAL_ROUNDS.people);
    quick.el.hidden = !forBots || (!!session.options.lockstep && !standsAside);
    reset.el.hidden = !isFounder(context) || !session.party?.rounds;
    begin.disabled = !canBegin;
    refill(aside, standsAside, () => standsAside && word("quick.aside"));
  }
  return { el, update, isFilledIn: () => box.value.trim() !== "", begin: () => form.requestSubmit() };
}
