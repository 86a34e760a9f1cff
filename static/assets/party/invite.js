// A session's invite: its QR code, code and link. On a machine with several addresses, the host picks one.

import { fill, h, refill } from "../lib/dom.js";
import { copyButton } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { icon, pixels } from "../lib/pixels.js";
import { recall, remember, storageKey } from "../lib/storage.js";
import { get } from "../net/http.js";
import { previewLink } from "../sharing/links.js";

/** How to bring each invite up to date. @type {WeakMap<Element, {load(): void, drawDoor(): void}>} */
const invites = new WeakMap();

function reloadInvites() {
  for (const el of document.querySelectorAll(".invite")) invites.get(el)?.load();
}

function drawDoors() {
  for (const el of document.querySelectorAll(".invite")) invites.get(el)?.drawDoor();
}

// The projector is another tab, which hears of the host's choice in this way.
addEventListener("storage", (event) => {
  if (event.key === storageKey("address")) reloadInvites();
});
addEventListener("online", reloadInvites);
addEventListener("sessionchange", drawDoors);

/**
 * With no session, invites to the page itself. A solo round can only be watched.
 * @param {{session?: Session, projector?: boolean}} context
 */
export function invite({ session, projector }) {
  const code = session?.code;
  const page = location.origin + location.pathname;
  const verb = session?.party?.solo ? "watch" : "join";
  let url = page;
  let loads = 0;
  const qr = h("div", { class: "qr", role: "img", "aria-label": t("invite.qr") });
  const address = h("p", "address", withoutSchemeOrRoute(url));
  const advice = h("p", "advice");
  const picker = h("div", "networks");

  async function load() {
    const thisLoad = ++loads;
    const asking = get("invite", { session: code, page, address: recall("address") });
    const answer = /** @type {Server.Invite | null} */ (await asking.catch(() => null));
    if (thisLoad !== loads) return;
    qr.hidden = !answer;
    if (!answer) return;
    url = answer.url;
    fill(address, withoutSchemeOrRoute(url));
    fill(qr, pixels(answer.qr, "modules"));
    fill(advice, answer.obstacle && t(`invite.${answer.obstacle}`));
    fill(picker, !projector && answer.addresses.length > 1 && addressPicker(answer));
  }

  const linkToCopy = () => (code ? previewLink(url, `${verb}/${code}`, { game: session.game }) : url);
  const sign = h("div", "sign");
  const words = h("div", "words");

  /** A locked party invites nobody, and keeps its code up for members who come back. */
  function drawDoor() {
    const { locked, hide_code: hidden } = session?.party ?? {};
    el.classList.toggle("shut", !!(locked || hidden));
    refill(sign, [locked, hidden], () => {
      if (locked) return [icon("lock"), h("b", "", t("error.session_locked"))];
      return hidden && [icon("eye"), h("b", "", t("invite.hidden"))];
    });
    refill(words, [locked, hidden], () => [
      locked && h("p", "muted", t("invite.locked")),
      !locked && !hidden && [h("p", "muted", t(code ? `invite.${verb}` : "invite.visit")), address],
      code && !hidden && h("p", "code", code),
      !projector && copyButton(t("invite.copy"), linkToCopy),
    ]);
  }

  const el = h("div", "invite", qr, sign, words, advice, picker);
  invites.set(el, { load, drawDoor });
  drawDoor();
  load();
  return el;
}

/** @param {string} url */
const withoutSchemeOrRoute = (url) => url.replace(/^https?:\/\/|\/?(#.*)?$/g, "");

/** @param {Server.Invite} invite */
function addressPicker({ url, addresses }) {
  const current = new URL(url).hostname;
  const options = addresses.map(({ address, adapter }) =>
    h("option", { value: address, selected: address === current }, `${address} · ${adapter}`),
  );
  const select = h("select", { id: "address" }, options);
  select.onchange = () => {
    remember("address", select.value);
    reloadInvites();
  };
  return h("label", "field", t("invite.address"), select);
}
