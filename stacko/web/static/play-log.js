// The game so far, in words. The newest line is at the bottom.
import { byId, element } from "stacko/dom";

let shown = { game: null, moves: 0 };

export function showLog({ game, log }, panel) {
  if (game !== shown.game) {
    byId("log").replaceChildren();
    shown = { game, moves: 0 };
  }
  for (const move of log.slice(shown.moves).filter(({ minor }) => !minor)) {
    // A fall has the words of the move before it.
    if (move.kind !== "fall") byId("log").append(element("li", {}, ...panel.sentence(move)));
    if (move.note) byId("log").append(element("li", { className: "note" }, ...panel.words(move.note)));
  }
  shown.moves = log.length;
}

/** What the last block placed has done. It is news until the next one is placed. */
export function standingNote(log) {
  return log.findLast(({ note, kind }) => note || kind === "place")?.note ?? "";
}
