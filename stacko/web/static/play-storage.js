// Choices that outlast a reload. A browser may refuse to store them, and then they do not.

export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}

export function remember(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // The choice still holds until the page is closed.
  }
}
