// A crowd's screens are safe on a stream, because no name on them was typed by anyone.

import { t, tOr } from "../lib/i18n.js";

/** @type {WeakSet<Person>} */
const renamed = new WeakSet();

/** Puts teams into the page's language, and calls the only person with a name "Host". @param {Session} session */
export function hideNames({ players, party }) {
  for (const person of [...players, ...(party?.bench ?? []), ...(party?.standings ?? [])]) rename(person);
}

/** @param {Person & {team?: boolean}} person */
function rename(person) {
  if (person.opponent || renamed.has(person)) return;
  renamed.add(person);
  const { name, team } = person;
  // A getter follows a change of language.
  Object.defineProperty(person, "name", { get: () => (team ? tOr(`team.${name}`, name) : t("host")) });
}
