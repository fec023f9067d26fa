// What the page tells a player in words: the log, the figures, why a game was lost, and the rules.
import { byId, element } from "stacko/dom";

// The game so far, in words. The newest line is at the bottom.

let logged = { game: null, moves: 0 };

export function showLog({ game, log }, panel) {
  if (game !== logged.game) {
    byId("log").replaceChildren();
    logged = { game, moves: 0 };
  }
  for (const move of log.slice(logged.moves).filter(({ minor }) => !minor)) {
    // A fall has the words of the move before it.
    if (move.kind !== "fall") byId("log").append(element("li", {}, ...panel.sentence(move)));
    if (move.note) byId("log").append(element("li", { className: "note" }, ...panel.words(move.note)));
  }
  logged.moves = log.length;
}

/** What the last block placed has done. It is news until the next one is placed. */
export function standingNote(log) {
  return log.findLast(({ note, kind }) => note || kind === "place")?.note ?? "";
}

// The numbers behind the page's everyday words. They stay in a fold.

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

// The answer to "why was it lost?", which the server takes a while to find.

let explained = null;

export function showExplanation({ game, result, explanation }, panel) {
  const now = JSON.stringify([game, Boolean(result), explanation]);
  if (now === explained) return;
  const asked = explained && document.activeElement === byId("explain");
  explained = now;
  byId("explain").hidden = !result?.collapse || Boolean(explanation);
  byId("explanation").replaceChildren(...(explanation ? explanationParts(explanation, panel) : []));
  if (asked) byId("explanation").focus();
  if (explanation?.summary) byId("explanation").firstChild.scrollIntoView({ block: "start" });
}

function explanationParts({ done, summary, figures, error }, panel) {
  if (error) return [element("p", {}, `There is no answer: ${error}`)];
  if (!summary) {
    const words = "Trying the last move again, and the others that were open…";
    return [element("label", { className: "soft" }, words, element("progress", { value: done }))];
  }
  const paragraph = (text) => element("p", {}, ...panel.words(text));
  const [cause, ...rest] = summary;
  const more = "The margin is how far the weight is from the edge of its support. For more, save the game and run stacko explain on it.";
  return [
    element("h3", {}, cause),
    ...rest.map(paragraph),
    element("details", { className: "soft" }, element("summary", {}, "The figures behind this"), ...[...figures, more].map(paragraph)),
  ];
}

// The rules in a few lines, for the edition and the options that are being played.

export const GOAL = "Take turns to pull a block and put it on top. Whoever makes the tower fall loses.";

export function openHelp(view, panel, skills) {
  const entries = topics(view, panel, skills).filter(([, text]) => text);
  const parts = entries.flatMap(([title, text]) => [
    element("dt", {}, title),
    element("dd", {}, ...(Array.isArray(text) ? text : panel.words(text))),
  ]);
  byId("help-text").replaceChildren(...parts);
  byId("help").showModal();
}

function topics({ rules, seats, simulated }, panel, skills) {
  const actions = rules.matching && rules.edition === "blocks";
  return [
    ["The goal", `${GOAL} One block knocked off counts as a fall. The last other player to have placed a block wins.`],
    ["Who is who", [whoIsWho(seats, panel, skills)]],
    [
      "Moving a block",
      "Tap a bright block to probe it. Drag it along its length, or a side block outwards, and let go to pull it. " +
        "Then drag it to a pink slot. Drag anywhere else to look round. The buttons do all of this too.",
    ],
    ["Which block", `${matching(rules)} The top of the tower is out of reach. Blocks that you may pull are bright.`],
    ["House rules", rules.house !== "standard" && [`${rules.house} changes some of this. The bright blocks follow it.`]],
    [
      "Keeping the tower up",
      "A layer stands on its middle block, or on both side blocks. 4b is the middle of layer 4." +
        (simulated ? " Probe a block to feel it: a loose one comes out easily, and a tight one drags the tower." : ""),
    ],
    [
      "How to pull",
      simulated && "A block is pulled as fast as you drag it. A fast pull gives the tower less time to follow. A slow one is straighter, and easier to give up.",
    ],
    ["Special blocks", actions && specialBlocks(seats.length)],
    ["One hand only", "Both hands steady the tower, but another player may then shout UNO, and you owe two more blocks."],
  ];
}

function whoIsWho(seats, panel, skills) {
  const names = (wanted) => seats.flatMap(({ player }, index) => (wanted(player) ? [panel.who(index + 1)] : []));
  const listed = (some) => new Intl.ListFormat("en-GB").format(some);
  const people = names((player) => player === "human");
  const agents = seats.map(({ player }, index) => {
    const { level, habit } = skills[player.toLowerCase()];
    return player !== "human" && `${panel.who(index + 1)} is a computer (${level}) that ${habit}.`;
  });
  return [
    people.length === 1 && `You are ${people[0]}.`,
    people.length > 1 && `${listed(people)} are people, and take turns at this page.`,
    ...agents,
  ]
    .filter(Boolean)
    .join(" ");
}

function matching({ matching, edition, no_match }) {
  if (!matching) return "Colours and numbers do not matter in this game.";
  const rule =
    edition === "die"
      ? "A die is rolled for you, and your block must have the colour or the number that it shows."
      : "As in UNO, your block must have the colour or the symbol of the last one placed: after R3 comes any red, or any 3.";
  return `${rule} If none does, ${no_match === "lose" ? "you lose" : "any will do"}.`;
}

function specialBlocks(players) {
  const skipAndReverse =
    players > 2 ? "GS makes them miss a turn, and YR reverses the order of play." : "With two players, so do GS and YR.";
  return `BD makes the next player move two blocks. ${skipAndReverse} W matches anything, and you name the next colour. Only the last block of a turn acts.`;
}
