// Texts that outlast the page. Where the browser's storage is blocked or full, they last as long as the page.

const unstored = new Map();

export function recall(key) {
  if (unstored.has(key)) return unstored.get(key);
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

// Null forgets the key.
export function remember(key, text) {
  try {
    if (text === null) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
    unstored.delete(key);
  } catch {
    unstored.set(key, text);
  }
}

// Whether closing the page would lose a text whose key starts so.
export const wouldLose = (prefix) => [...unstored].some(([key, text]) => key.startsWith(prefix) && text !== null);
