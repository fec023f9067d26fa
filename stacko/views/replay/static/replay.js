// The replay: a clock that runs over the clips of one game.
import { byId, element, pageData, prefersStillness } from "stacko/dom";
import { loadGradient } from "stacko/models";
import { Panel } from "stacko/panel";
import { Stage } from "stacko/stage";
import { duration, endPoses, feltAt, sample, unpack } from "stacko/timeline";

const LEAST_SHARE = 0.01;
const FALL_STEP_MS = 125; // a twentieth of a second of the fall, which is shown slowed

const data = await pageData();
const { clips } = data;
const stage = new Stage(byId("stage"), data.looks);
const panel = new Panel(data.looks);

// Clip i runs from times[i] to times[i + 1], and likewise for poses and loads.
const times = [0];
const poses = [unpack(data.poses)];
const loads = [data.loads];
for (const clip of clips) {
  times.push(times.at(-1) + duration(clip));
  poses.push(endPoses(clip, poses.at(-1)));
  loads.push(clip.loads ?? loads.at(-1));
}
const total = times.at(-1);
const fatal = clips.findIndex((clip) => clip.fell);
// Where a step may land: between moves, and all through the move that lost and the fall.
const stops = [...times];
for (let ms = times[fatal]; ms < total; ms += FALL_STEP_MS) stops.push(ms);
stops.sort((one, other) => one - other);

let now = 0;
let told = null;
let ticking = null;

const showsLoad = () => byId("load").ariaPressed === "true";

/** The clip that is running or has just ended; -1 before the first. */
const clipAt = (ms) => times.findIndex((time) => time >= ms) - 1;

function seek(ms) {
  now = Math.min(Math.max(ms, 0), total);
  const index = clipAt(now);
  const shown = index < 0 ? { poses: poses[0], fingers: [] } : sample(clips[index], poses[index], now - times[index]);
  stage.show(shown);
  // The view widens only as the blocks spread, so that the start of a fall is seen from near.
  if (index < 0 || now === total) stage.takeIn(shown.poses);
  else stage.takeIn(poses[index], clips[index].fell ? shown.poses : poses[index + 1]);
  byId("scrubber").value = now;
  panel.showResistance(now < total ? feltAt(clips[index], now - times[index]) : null);
  const moment = [index, now === times[index + 1], now === total, showsLoad()];
  if (told !== String(moment)) tell(...moment);
  told = String(moment);
}

function tell(index, ended, over, withLoad) {
  const clip = clips[index];
  const result = over ? data.result : null;
  const active = over ? result.winner : (clip?.seat ?? data.table.to_move);
  panel.showTable(clip?.table ?? data.table, active, result);
  panel.showMove(clip, clip?.note || (withLoad && data.carrying[index + 1].remark));
  panel.showResult(result);
  if (result) byId("result").parentNode.scrollTop = byId("result").offsetTop - 12;
  byId("count").textContent = `move ${data.left_out + index + 1} of ${data.left_out + clips.length}`;
  byId("scrubber").ariaValueText = byId("count").textContent;
  showMargin(clip);
  const collapse = clip?.fell ? data.result.collapse : null;
  panel.showCollapseKey(collapse);
  stage.markCollapse(collapse, withLoad ? sharesAt(index + Number(ended)) : null);
  stage.numberLayers((clip?.table ?? data.table).layers, collapse?.layer);
  byId("load-key").hidden = !withLoad;
}

/** Each block's share of the weight on its layer. It is 0 for those that carry next to nothing, and no others. */
function sharesAt(moment) {
  const { unloaded } = data.carrying[moment];
  return loads[moment].map((share, row) => (unloaded.includes(row) ? 0 : Math.max(share, LEAST_SHARE)));
}

function showMargin(clip) {
  const margin = clip?.margin_mm;
  const meaning = "How far the weight above the weakest layer is from the edge of its support.";
  const parts = [element("b", {}, `Margin ${margin?.toFixed(1)} mm`), element("br"), meaning];
  byId("margin").replaceChildren(...(margin == null ? [] : parts));
}

function drawMargins() {
  const most = 0.6 * data.set.size_mm[1]; // a layer of one block leaves at most half its width
  const corners = clips.flatMap((clip, index) => {
    const y = 1 - Math.min(Math.max(clip.margin_mm / most, 0), 1);
    return [times[index] / total, y, times[index + 1] / total, y];
  });
  byId("margins").setAttribute("points", [0, 1, ...corners, 1, 1].join(" "));
}

function pause() {
  cancelAnimationFrame(ticking);
  ticking = null;
  byId("play").textContent = "Play";
}

function play() {
  pause();
  if (now === total) seek(0);
  byId("play").textContent = "Pause";
  let last = performance.now();
  const tick = () => {
    const time = performance.now();
    // A tab that was hidden carries on from where it was.
    seek(now + Math.min(time - last, 500) * Number(byId("speed").value));
    last = time;
    if (now === total) pause();
    else ticking = requestAnimationFrame(tick);
  };
  ticking = requestAnimationFrame(tick);
}

function jump(ms) {
  pause();
  seek(ms);
}

const toggle = () => (ticking ? pause() : play());
const back = () => jump(stops.findLast((time) => time < now) ?? 0);
const forward = () => jump(stops.find((time) => time > now) ?? total);

byId("play").onclick = toggle;
byId("back").onclick = back;
byId("forward").onclick = forward;
byId("scrubber").oninput = (event) => jump(Number(event.target.value));
byId("load").onclick = () => {
  byId("load").ariaPressed = String(!showsLoad());
  seek(now);
};
byId("fall").onclick = () => {
  seek(times[fatal]);
  play();
};
// These keys work whichever control was used last. Enter presses a button, and ↑ and ↓ set the speed.
document.onkeydown = document.onkeyup = (event) => {
  const action = { " ": toggle, ArrowLeft: back, ArrowRight: forward }[event.key];
  if (!action || event.altKey || event.metaKey) return;
  event.preventDefault();
  if (event.type === "keydown") action();
};

panel.names = data.players;
byId("subtitle").textContent = data.subtitle;
byId("warning").textContent = [data.error, data.warning].filter(Boolean).join(" ");
byId("engine").textContent = data.note;
byId("scrubber").max = total;
byId("fall").hidden = fatal < 0;
byId("load").hidden = !data.loads;
byId("load-scale").style.background = loadGradient;
stage.load(data.set);
drawMargins();
seek(0);
if (clips.length && !prefersStillness()) play();
