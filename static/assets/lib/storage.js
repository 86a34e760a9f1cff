// What the browser remembers: the identity and a few choices. Where storage is denied, they last for the visit.

/** @type {Map<string, string | null>} */
const unsaved = new Map();

/** @param {string} key */
export function recall(key) {
  try {
    return unsaved.has(key) ? unsaved.get(key) : localStorage.getItem(`gridcade.${key}`);
  } catch {
    return null;
  }
}

/** @type {(key: string, value: string | null) => void} */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(`gridcade.${key}`);
    else localStorage.setItem(`gridcade.${key}`, value);
  } catch {
    unsaved.set(key, value);
  }
}

/** @returns {Person | undefined} */
export function me() {
  const [id, name] = [recall("id"), recall("name")];
  return id && name ? { id, name } : undefined;
}

/** @param {{token: string, player: Person} | null} identity */
export function setIdentity(identity) {
  const changed = me()?.name !== identity?.player.name;
  remember("token", identity?.token ?? null);
  remember("id", identity?.player.id ?? null);
  remember("name", identity?.player.name ?? null);
  if (changed) dispatchEvent(new Event("identity"));
}
