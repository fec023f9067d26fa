// The chance to shout UNO after a foul. It is as small for nine callers as for one.
import { element } from "stacko/dom";
import { button, colourButtons, heading, label, menu } from "stacko/play-controls";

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
