// Elements are built from nodes and text, never from markup, so that names stay text.

export const byId = (id) => document.getElementById(id);
export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

export async function pageData() {
  const bytes = Uint8Array.from(atob(byId("data").textContent), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}
