// What the browser remembers: the identity and a few choices. Where storage is denied, they last for the visit.

/** @type {Map<string, string | null>} */
const unsaved = new Map();

/** Servers under different prefixes of one origin share its storage. @param {string} key */
export const storageKey = (key) => `gridcade${location.pathname}${key}`;

/** Where version 0.1.0 kept it. @param {string} key */
export const oldKey = (key) => `gridcade.${key}`;

/** @param {string} key */
export function recall(key) {
  if (unsaved.has(key)) return unsaved.get(key);
  try {
    return localStorage.getItem(storageKey(key)) ?? localStorage.getItem(oldKey(key));
  } catch {
    return null;
  }
}

/** @type {(key: string, value: string | null) => void} */
export function remember(key, value) {
  try {
    if (value === null) {
      localStorage.removeItem(storageKey(key));
      localStorage.removeItem(oldKey(key));
    } else {
      localStorage.setItem(storageKey(key), value);
    }
  } catch {
    rememberForVisit(key, value);
  }
}

/** Stands in for what is stored, until the page is left. @type {typeof remember} */
export const rememberForVisit = (key, value) => unsaved.set(key, value);

/** @returns {Person | undefined} */
export function me() {
  const id = recall("id");
  const name = recall("name");
  return id && name ? { id, name } : undefined;
}

/** Fires `identity` if it is a change. @param {{token: string, player: Person} | null} identity */
export function setIdentity(identity) {
  const changed = me()?.id !== identity?.player.id || me()?.name !== identity?.player.name;
  remember("token", identity?.token ?? null);
  remember("id", identity?.player.id ?? null);
  remember("name", identity?.player.name ?? null);
  if (changed) dispatchEvent(new Event("identity"));
}
