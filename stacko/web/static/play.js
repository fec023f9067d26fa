// The browser game. The server holds the game, so a reload or a second screen loses nothing.
import { byId, element, pageData, prefersStillness } from "stacko/dom";
import { Panel } from "stacko/panel";
import { recall, remember } from "stacko/play-controls";
import { Gestures } from "stacko/play-gestures";
import { Setup } from "stacko/play-setup";
import { Sound } from "stacko/play-sound";
import { Turn } from "stacko/play-turn";
import { GOAL, openHelp, showExplanation, showFigures, showLog, standingNote } from "stacko/play-words";
import { Stage } from "stacko/stage";
import { duration, endPoses, feltAt, sample, unpack, unpackFinger } from "stacko/timeline";

const LOOK_EVERY_MS = 1500; // for moves made on another screen
const DOUBLE_TAP = { ms: 700, px: 30 };
const STALE = 412;
const NO_SERVER = "The game's server does not answer. Is stacko play --web still running?";

const data = await pageData();
const stage = new Stage(byId("stage"), data.looks);
const panel = new Panel(data.looks);
const turn = new Turn(panel, stage, send, () => {
  refuse("");
  markBlocks();
  showFigures(view, turn.chosen);
});
const gestures = new Gestures(stage, turn);
const sound = new Sound(byId("sound"));
const setup = new Setup(data, (seats) => startAgain({ seats }));

let view = null;
let poses = null;
let theFall = null; // its clips and first poses, to watch again
let queue = Promise.resolve();
let waiting = 0;
let timer = null;
let lastPress = null;

/** Requests and animations take turns. `aria-busy` tells when all are done. */
function enqueue(task, quiet = false) {
  clearTimeout(timer);
  waiting++;
  if (!quiet) {
    document.body.ariaBusy = "true";
    turn.show(null);
    gestures.stop();
  }
  queue = queue.then(task).catch(reportError).then(() => --waiting || carryOn());
}

function send(action, details = {}) {
  // The request names what the player saw as they clicked, whatever arrives in the meantime.
  const seen = { game: view?.game, moves: view?.moves, ...details };
  enqueue(() => exchange(action, seen), action === "look");
}

function startAgain(details) {
  send("new", details);
  turn.claimFocus();
}

function carryOn() {
  const online = byId("refusal").textContent !== NO_SERVER;
  if (online && view?.agent_to_move) return send("advance");
  if (document.body.ariaBusy !== "false" && view) showView();
  document.body.ariaBusy = "false";
  timer = setTimeout(() => send("look"), LOOK_EVERY_MS);
}

async function exchange(action, request) {
  let response, answer;
  try {
    const headers = { "Content-Type": "application/json" };
    response = await fetch(`api/${action}`, { method: "POST", headers, body: JSON.stringify(request) });
    answer = await response.json();
  } catch {
    return refuse(NO_SERVER);
  }
  if (action !== "look" || byId("refusal").textContent === NO_SERVER) refuse("");
  if (response.ok) return accept(answer);
  if (response.status !== STALE) refuse(answer.error);
  if (action !== "look") await exchange("look", { game: view?.game, moves: view?.moves });
}

function refuse(reason) {
  byId("refusal").replaceChildren(...(reason ? panel.words(reason) : []));
}

async function accept(next) {
  const now = (one) => JSON.stringify({ ...one, clips: 0, fall: 0, explanation: 0 });
  if (now(next) === now(view)) return showExplanation((view = next), panel);
  document.body.ariaBusy = "true";
  if (next.game !== view?.game) {
    stage.load(next.set);
    theFall = null;
  }
  panel.names = next.seats.map(({ called }) => called);
  const people = next.seats.filter(({ player }) => player === "human").length;
  panel.roles = next.seats.map((seat) => role(seat, people));
  if (next.fall) theFall = { clips: next.fall.clips, start: unpack(next.fall.poses) };
  turn.show(null);
  gestures.stop();
  const feeling = next.clips.length === 1 && next.clips[0].kind === "probe" && next.turn;
  await animate(next.clips, poses, () => Number(byId("speed").value), next.result?.collapse, view?.log);
  const sameTask = next.game === view?.game && feeling;
  view = next;
  poses = unpack(view.poses);
  showView();
  // On a small screen the panel may have been scrolled away from what is now asked.
  if (!sameTask) document.querySelector("#result:not([hidden]) h2, #turn h2")?.scrollIntoView({ block: "nearest" });
}

function role({ player, hand }, people) {
  const own = hand ? ` (${hand})` : "";
  if (player === "human") return (people > 1 ? "person" : "you") + own;
  const kind = element("span", { className: "kind" }, "computer, ");
  return element("span", {}, kind, data.skills[player.toLowerCase()].level + own);
}

/** `earlier` has the moves before these, whose news may still stand. */
async function animate(clips, start, speed, collapse, earlier = []) {
  stage.showPreview(null);
  stage.showGhosts([]);
  markCollapse(null);
  panel.showResult(null);
  byId("call").replaceChildren();
  for (const [index, clip] of clips.entries()) {
    const end = endPoses(clip, start);
    panel.showTable(clip.table, clip.seat);
    panel.showMove(clip, standingNote([...earlier, ...clips.slice(0, index + 1)]));
    stage.numberLayers(clip.table.layers, clip.fell ? collapse?.layer : null);
    if (clip.fell) markCollapse(collapse);
    stage.takeIn(start, end);
    if (!document.hidden) sound.play(clip, start, stage.kit.size[2], speed());
    let last = performance.now();
    for (let ms = 0; ms < duration(clip) && speed() < Infinity && !document.hidden; ) {
      stage.show(sample(clip, start, ms));
      panel.showResistance(feltAt(clip, ms));
      await new Promise(requestAnimationFrame);
      const now = performance.now();
      ms += (now - last) * speed();
      last = now;
    }
    start = end;
  }
  panel.showResistance(null);
}

function showView() {
  const { result, table } = view;
  stage.show({ poses, fingers: view.fingers.map(unpackFinger) });
  stage.takeIn(poses);
  stage.showPreview(null);
  stage.showGhosts((view.turn?.slots ?? []).map(({ slot, pose }) => ({ slot, pose: unpack(pose) })));
  panel.showTable(table, result ? result.winner : view.callers.length ? view.log.at(-1).seat : table.to_move, result);
  stage.numberLayers(table.layers, result?.collapse?.layer);
  panel.showMove(view.log.at(-1), standingNote(view.log));
  if (view.log.every(({ kind }) => kind === "roll")) byId("caption").replaceChildren(GOAL);
  panel.showResult(result);
  turn.show(view);
  markBlocks();
  showLog(view, panel);
  showFigures(view, turn.chosen);
  showExplanation(view, panel);
  const engine = view.simulated ? "" : `, ${view.engine} engine`;
  byId("subtitle").textContent = view.scenario + engine + (result ? `, seed ${result.seed}` : "");
  byId("fall").hidden = !theFall;
}

function markCollapse(collapse) {
  stage.markCollapse(collapse);
  panel.showCollapseKey(collapse);
}

function markBlocks() {
  markCollapse(view.result?.collapse);
  if (view.turn?.phase !== "pull") return;
  const legal = new Set(view.turn.blocks.filter(({ objection }) => !objection).map(({ row }) => row));
  stage.mark((row) => {
    if (row === turn.chosen?.row) return legal.has(row) ? "chosen" : "barred";
    return legal.has(row) ? "legal" : "dim";
  });
}

/** A button that has just appeared under a finger must not take the second half of a double tap. */
function dropSecondTap(event) {
  const id = event.target.closest("button, a, canvas")?.id;
  if (!event.detail || id === undefined) return; // the keyboard's clicks have no detail
  const press = { id, x: event.x, y: event.y, ms: event.timeStamp, moves: view?.moves };
  const last = lastPress;
  const near = last && Math.hypot(press.x - last.x, press.y - last.y) < DOUBLE_TAP.px;
  if (near && press.ms - last.ms < DOUBLE_TAP.ms && id !== last.id && press.moves !== last.moves) {
    event.stopPropagation();
    event.preventDefault();
  } else {
    lastPress = press;
  }
}

stage.onDrawn = () => {
  turn.followView();
  gestures.followView();
};
byId("explain").onclick = () => send("explain");
byId("again").onclick = () => startAgain();
byId("fall").onclick = () => {
  enqueue(() => theFall && animate(theFall.clips, theFall.start, () => 1, view.result.collapse));
};
byId("open-help").onclick = () => view && openHelp(view, panel, data.skills);
byId("open-setup").onclick = () => view && setup.open(view);
byId("speed").onchange = () => remember("speed", byId("speed").value);
byId("speed").value = recall("speed") ?? (prefersStillness() ? "Infinity" : "1");
document.addEventListener("click", dropSecondTap, { capture: true });

send("look");
