// A session's invite: its QR code, code and link.

import { fill, h } from "../lib/dom.js";
import { copyButton } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { pixels } from "../lib/pixels.js";
import { get } from "../net/http.js";

/** @typedef {{url: string, reachable: boolean, qr: string[]}} Invite */

/**
 * With no room, invites to the page itself. A solo round can only be watched.
 * @param {{room?: Room, projector?: boolean}} table
 */
export function invite({ room, projector }) {
  const session = room?.session;
  const page = location.origin + location.pathname;
  const verb = room?.party?.solo ? "watch" : "join";
  let url = session ? `${page}#/${verb}/${session}` : page;
  const caption = t(session ? `invite.${verb}` : "invite.visit");
  const qr = h("div", { class: "qr", role: "img", "aria-label": t("invite.qr") });
  const address = h("p", "address");
  const advice = h("p", "advice");
  const showAddress = () => fill(address, url.replace(/^https?:\/\/|\/?(#.*)?$/g, ""));
  showAddress();
  /** @type {Promise<Invite>} */ (get("invite", { session, page })).then(
    (answer) => {
      url = answer.url.replace("#/join/", `#/${verb}/`);
      showAddress();
      fill(qr, pixels(answer.qr, "modules"));
      if (!answer.reachable) fill(advice, t("invite.local"));
    },
    () => qr.remove(),
  );
  const words = [h("p", "muted", caption), address, session && h("p", "code", session)];
  return h(
    "div",
    "invite",
    qr,
    h("div", "words", words, !projector && copyButton(t("invite.copy"), () => url)),
    advice,
  );
}
