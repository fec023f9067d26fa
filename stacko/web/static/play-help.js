// The rules in a few lines, for the edition and the options that are being played.
import { byId, element } from "stacko/dom";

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
