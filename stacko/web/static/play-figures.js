// The numbers behind the page's everyday words. They stay in a fold.
import { byId, element } from "stacko/dom";

const newtons = (felt) => `${felt.resistance_n.toFixed(2)} N`;

export function showFigures({ simulated, turn, speeds_mm_s: speeds }, chosen) {
  const felt = chosen?.felt;
  const lines = [
    felt?.loose && `${chosen.position} resisted with ${newtons(felt)}.`,
    felt && !felt.loose && `${chosen.position} had not come free at ${newtons(felt)}, when the hand stopped.`,
    turn?.pull_felt && `The block in hand resisted with up to ${newtons(turn.pull_felt)}.`,
    `A slow pull is ${speeds.slow} mm/s, a steady one ${speeds.steady} mm/s and a fast one ${speeds.fast} mm/s.`,
    "N is for newtons. One is about the weight of 100 g.",
  ];
  byId("figures").hidden = !simulated;
  byId("figures-list").replaceChildren(...lines.filter(Boolean).map((line) => element("li", {}, line)));
}
