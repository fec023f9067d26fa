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

/** The latest Skip, Reverse or Draw Two. It is news until a person next pulls a block. */
export function standingNote({ log, seats }) {
  const pulled = ({ seat, kind }) => kind === "pull" && seats[seat - 1].player === "human";
  return log.findLast((move) => move.note || pulled(move))?.note ?? "";
}
