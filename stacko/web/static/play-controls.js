// The small parts from which a turn's controls are built, and their memory.
import { element } from "stacko/dom";

export const button = (text, onclick, properties = {}) => element("button", { onclick, ...properties }, ...[text].flat());
export const row = (className, ...children) => element("div", { className: `row ${className}` }, ...children);
export const label = (...children) => element("label", { className: "soft" }, ...children);
export const heading = (text) => element("h2", { tabIndex: -1 }, text);

export function tick(id, text, checked, onChange, disabled = false) {
  const box = element("input", { id, type: "checkbox", checked, disabled, onchange: () => onChange(box.checked) });
  return label(box, text);
}

export function menu(id, ariaLabel, texts, chosen, onChange) {
  const options = Object.entries(texts).map(([value, text]) =>
    element("option", { value, selected: value === chosen }, text),
  );
  return element("select", { id, ariaLabel, onchange: (event) => onChange(event.target.value) }, ...options);
}

/** A button for each colour. `moveOf(colour)` is the move that it makes. */
export function colourButtons(panel, moveOf, makeMove) {
  const buttons = Object.keys(panel.looks.colours).map((colour) => {
    const move = moveOf(colour);
    return button(panel.colour(colour), () => makeMove(move), { id: move.replaceAll(" ", "-") });
  });
  return row("wide colours", ...buttons);
}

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

// The chance to shout UNO after a foul. It is as small for nine callers as for one.

export function callParts({ callers, log }, panel, send) {
  const coloursFor = (seat) => colourButtons(panel, (colour) => `uno ${seat} ${colour}`, (move) => send("move", { move }));
  const colours = element("div", {}, coloursFor(callers[0]));
  const names = Object.fromEntries(callers.map((seat) => [seat, panel.who(seat)]));
  const caller = menu("caller", "Who shouts", names, String(callers[0]), (seat) => colours.replaceChildren(coloursFor(seat)));
  return [
    heading(`${panel.who(log.at(-1).seat)} used both hands!`),
    callers.length > 1 && label("Who shouts?", caller),
    element("p", {}, callers.length > 1 ? "To" : `${panel.who(callers[0])}: to`, " shout UNO, choose the colour of two penalty blocks."),
    colours,
    button("Let it pass", () => send("pass"), { id: "pass" }),
  ].filter(Boolean);
}
