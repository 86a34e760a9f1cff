// Who runs a party: its founder, or a guest who stands in for them.

import { t } from "../lib/i18n.js";
import { nameText } from "../lib/ui.js";
import { isHost } from "../session/state.js";

/** @param {Context} context */
export const isFounder = (context) => isHost(context) && context.session.party?.founder === context.session.party?.host;

/** The members who are here, seated or not. @param {Session} session @returns {(Person & Partial<Player>)[]} */
export function present({ players, party }) {
  return [...players.filter((player) => !player.left && !player.removed && !player.team), ...(party?.bench ?? [])];
}

/** Says who is standing in, or "" if the founder is the host. @param {Context} context */
export function standInText(context) {
  const { party } = context.session;
  if (!party?.host || party.host === party.founder) return "";
  if (isHost(context)) return t("standin.you");
  const people = present(context.session);
  const host = people.find(({ id }) => id === party.host);
  return host ? t("standin.other", { name: nameText(host, people) }) : "";
}
