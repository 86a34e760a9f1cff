// Chooses the next round's game, mode and options, from what the server lists.

import { gameInfo, games, isSolo, modeAbout, roundTitle, term } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { choice } from "../lib/forms.js";
import { t, tOr } from "../lib/i18n.js";
import { button } from "../lib/ui.js";

/** Options that only a program can use. */
const FOR_BOTS = ["lockstep"];

/**
 * The modes with as many seats as the room's.
 * @type {(room: Room, choose: (round: {game: string, mode: string}) => void) => HTMLElement}
 */
export function modePicker(room, choose) {
  const rounds = games.flatMap(({ game, modes }) =>
    modes.filter((mode) => isSolo(mode) === room.party?.solo).map(({ mode }) => ({ game, mode })),
  );
  const chosen = rounds.findIndex(({ game, mode }) => game === room.game && mode === room.mode);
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

/** @type {(option: OptionInfo, value: unknown) => HTMLInputElement} */
function inputFor({ name, kind, min, max }, value) {
  if (kind === "boolean") return h("input", { name, type: "checkbox", checked: value === true });
  if (kind === "integer") return h("input", { name, type: "number", min, max, value, placeholder: `${min}–${max}` });
  if (kind !== "grid") return h("input", { name, value });
  const rows = Array.isArray(value) ? value.map((row) => row.join(" ")).join(" / ") : "";
  return h("input", { name, value: rows, pattern: "[0-9 ,\\/]*", placeholder: "2 0 0 / 0 4 0 / 0 0 0" });
}

/** An empty field is an option that is not set. @type {(option: OptionInfo, input: HTMLInputElement) => unknown} */
function read({ kind }, { value, checked }) {
  if (kind === "boolean") return checked || undefined;
  if (!value.trim()) return undefined;
  if (kind === "grid") return value.split("/").map((row) => (row.match(/\d+/g) ?? []).map(Number));
  return kind === "integer" ? Number(value) : value;
}

/** @type {(room: Room, apply: (options: Options) => void) => HTMLElement} */
export function optionsForm({ game, options }, apply) {
  const offered = gameInfo(game)?.options.filter(({ name }) => !FOR_BOTS.includes(name)) ?? [];
  const inputs = offered.map((option) => inputFor(option, options[option.name]));
  const fields = offered.map(({ name, about }, index) =>
    h("label", "field", term(name), inputs[index], h("small", "", tOr(`server.${game}.option.${name}`, about))),
  );
  const actions = [h("button", "button", t("options.apply")), button(t("options.clear"), () => apply({}))];
  const form = h(
    "form",
    "stack",
    h("div", "fields", fields),
    h("p", "muted", t("options.unranked")),
    h("div", "row", actions),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    apply(Object.fromEntries(offered.map((option, index) => [option.name, read(option, inputs[index])])));
  };
  return form;
}
