// The form for a round's options. What is typed stays in it until the server has accepted it.

import { gameInfo, modeInfo, term } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { t, tOr } from "../lib/i18n.js";
import { button, errorText } from "../lib/ui.js";
import { codeOf } from "../net/http.js";
import { keepSeed, seedOf, withSeed } from "../session/seeds.js";

/** Options for a party of bots. They are of no use to a person who plays alone, or to a crowd. */
const FOR_BOTS = ["lockstep", "move_ms", "moves"];
/** A crowd's beat sets its pace. Its edges already wrap, and an empty box would say otherwise. */
const NOT_FOR_CROWDS = ["tick_ms", "wrap"];
const MOST_CHARACTERS = 128;

/** One option's box, with a line under it that says what it is for, or what is wrong. */
class Field {
  #note = h("small");

  /** @param {string} game @param {Server.OptionSpec} option @param {unknown} value */
  constructor(game, option, value) {
    this.option = option;
    this.about = tOr(`server.${game}.option.${option.name}`, option.about);
    this.input = inputFor(option, value);
    this.el = h("label", "field", term(option.name), this.input, this.#note);
    this.accept();
  }

  /** Digits from a Chinese keyboard count as plain ones. */
  get #text() {
    return this.input.value.normalize("NFKC").trim();
  }

  /** An empty box is an option that is not set. */
  get value() {
    const { kind } = this.option;
    if (kind === "boolean") return this.input.checked || undefined;
    if (!this.#text) return undefined;
    if (kind === "integer") return Number(this.#text);
    if (kind === "grid") return gridFrom(this.#text);
    return this.input.value.trim();
  }

  /** What is wrong with the text, as far as the option's kind tells. */
  get mistake() {
    const { option, value } = this;
    if (option.kind === "grid" && !/^[\d\s,;/[\]]*$/.test(this.#text)) return t("options.grid");
    if (option.kind !== "integer" || typeof value !== "number") return "";
    const { min, max } = option;
    if (Number.isInteger(value) && value >= min && value <= max) return "";
    return t("options.integer", { min, max });
  }

  clear() {
    if (this.option.kind === "boolean") this.input.checked = false;
    else this.input.value = "";
    this.accept();
  }

  accept() {
    this.input.removeAttribute("aria-invalid");
    fill(this.#note, this.about);
  }

  /** @param {string} why */
  refuse(why) {
    this.input.setAttribute("aria-invalid", "true");
    fill(this.#note, h("span", { class: "refusal", role: "alert" }, why));
    this.el.closest("details")?.setAttribute("open", "");
    this.input.focus();
    this.el.scrollIntoView({ block: "nearest" });
  }
}

/** @type {(option: Server.OptionSpec, value: unknown) => HTMLInputElement} */
function inputFor(option, value) {
  const { name, kind } = option;
  if (kind === "boolean") return h("input", { name, type: "checkbox", checked: value === true });
  const box = { name, value, autocomplete: "off", autocapitalize: "none", spellcheck: "false" };
  if (kind === "integer")
    return h("input", { ...box, inputmode: "numeric", placeholder: `${option.min}–${option.max}` });
  if (kind !== "grid") return h("input", { ...box, maxlength: MOST_CHARACTERS });
  const rows = Array.isArray(value) ? value.map((row) => row.join(" ")).join(" / ") : "";
  return h("input", { ...box, value: rows, placeholder: "2 0 0 / 0 4 0 / 0 0 0" });
}

/** Reads "2 0 / 0 4", and also rows that end in a semicolon or a bracket. @param {string} text */
function gridFrom(text) {
  const rows = text.split(/[/;\]]/).map((row) => (row.match(/\d+/g) ?? []).map(Number));
  return rows.filter((row) => row.length > 0);
}

/** The session's options, with the seed that its snapshot leaves out. @param {Session} session @returns {Options} */
export const optionsOf = (session) => (session.ranked ? {} : withSeed(session.options, session.code));

/**
 * The mode's own options, then the game's, and last those for bots.
 * @type {(session: Session, game: string) => Server.OptionSpec[]}
 */
function offeredOptions(session, game) {
  const all = [...(modeInfo(game, session.mode)?.options ?? []), ...(gameInfo(game)?.options ?? [])];
  const forPeople = all.filter(({ name }) => !FOR_BOTS.includes(name));
  if (session.beat_ms) return forPeople.filter(({ name }) => !NOT_FOR_CROWDS.includes(name));
  if (session.party?.solo) return forPeople;
  return [...forPeople, ...all.filter(({ name }) => FOR_BOTS.includes(name))];
}

/**
 * Sets up the next round, which ends one that is in progress. Throws the server's refusal.
 * @type {(context: Context, round: {game: string, mode: string}, options: Options) => Promise<void>}
 */
export async function applyOptions({ session, ask }, { game, mode }, options) {
  const before = seedOf(session.code);
  // The new round is drawn, with its seed, before the answer gets here.
  keepSeed(session.code, options.seed);
  try {
    await ask?.({ type: "again", game, mode, options }, "snapshot");
  } catch (error) {
    keepSeed(session.code, before);
    throw error;
  }
}

/**
 * `save` does what the Apply button does, and says whether the server now has what is typed.
 * @param {Session} session
 * @param {string} game whose options to offer; the session's own start out filled in
 * @param {(options: Options, changed: boolean) => unknown} apply gives false if it did nothing, or throws a refusal
 */
export function optionsForm(session, game, apply) {
  const current = game === session.game ? optionsOf(session) : {};
  const offered = offeredOptions(session, game);
  const fields = offered.map((option) => new Field(game, option, current[option.name]));
  const failure = h("p", { class: "answer refusal", role: "alert" });
  const typed = () => Object.fromEntries(fields.map(({ option, value }) => [option.name, value]));
  let applied = JSON.stringify(typed());
  /** @type {Promise<boolean> | undefined} */
  let applying;

  function clear() {
    for (const field of fields) field.clear();
    // A round can be unranked by something that the form does not show, such as a seed from another device.
    if (!session.ranked) applied = "";
    // In a lobby nothing is lost by it, and the host's next press is Start.
    if (!session.party?.solo) save();
  }

  /** A second press waits for the first. */
  async function save() {
    applying ??= submit();
    const done = await applying;
    applying = undefined;
    return done;
  }

  async function submit() {
    fill(failure);
    for (const field of fields) field.accept();
    const wrong = fields.find((field) => field.mistake);
    if (wrong) {
      wrong.refuse(wrong.mistake);
      return false;
    }
    const options = typed();
    try {
      if ((await apply(options, JSON.stringify(options) !== applied)) === false) return false;
      applied = JSON.stringify(options);
      return true;
    } catch (error) {
      explain(error);
      return false;
    }
  }

  /**
   * Every box is right for its kind, so the refusal is about a game's own rule. A language states those in full.
   * @param {unknown} error
   */
  function explain(error) {
    /** @param {Field} field */
    const ruleOf = (field) => tOr(`${game}.rule.${field.option.name}`, "");
    const suspect = fields.find((field) => field.value !== undefined && ruleOf(field));
    if (suspect && codeOf(error) === "bad_request") suspect.refuse(ruleOf(suspect));
    else fill(failure, errorText(error));
    failure.closest("details")?.setAttribute("open", "");
  }

  const boxes = fields.map((field) => field.el);
  const form = h("form", "stack", [
    h("div", "fields", boxes),
    !session.beat_ms && h("p", "muted", t("options.unranked")),
    h(
      "div",
      "",
      h(
        "div",
        "row",
        h("button", `button ${session.party?.solo ? "primary" : ""}`, t("options.apply")),
        button(t("options.clear"), clear),
      ),
      failure,
    ),
  ]);
  form.onsubmit = (event) => {
    event.preventDefault();
    save();
  };
  return { el: form, save };
}
