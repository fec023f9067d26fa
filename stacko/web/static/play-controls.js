// The small parts from which a turn's controls are built.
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
