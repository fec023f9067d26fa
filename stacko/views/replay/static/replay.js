// The replay: a clock that runs over the clips of one game.
import { byId, element, pageData, prefersStillness } from "stacko/dom";
import { Panel } from "stacko/panel";
import { Stage } from "stacko/stage";
import { duration, endPoses, sample, unpack } from "stacko/timeline";

const data = await pageData();
const { clips } = data;
const stage = new Stage(byId("stage"), data.looks);
const panel = new Panel(data.looks);

// Clip i runs from times[i] to times[i + 1], and likewise for poses.
const times = [0];
const poses = [unpack(data.poses)];
for (const clip of clips) {
  times.push(times.at(-1) + duration(clip));
  poses.push(endPoses(clip, poses.at(-1)));
}
const total = times.at(-1);
const fatal = clips.findIndex((clip) => clip.margin_mm === null);

let now = 0;
let told = null;
let ticking = null;

/** The clip that is running or has just ended; -1 before the first. */
const clipAt = (ms) => times.findIndex((time) => time >= ms) - 1;

function seek(ms) {
  now = Math.min(Math.max(ms, 0), total);
  const index = clipAt(now);
  const start = { poses: poses[0], hands: [] };
  stage.show(index < 0 ? start : sample(clips[index], poses[index], now - times[index]));
  byId("scrubber").value = now;
  const over = now === total;
  if (told !== `${index} ${over}`) tell(index, over);
  told = `${index} ${over}`;
}

function tell(index, over) {
  const clip = clips[index];
  const result = over ? data.result : null;
  const active = over ? result.winner : (clip?.seat ?? data.table.to_move);
  panel.showTable(clip?.table ?? data.table, active, result);
  panel.showMove(clip);
  panel.showResult(result);
  if (result) byId("result").parentNode.scrollTop = byId("result").offsetTop - 12;
  byId("count").textContent = `move ${data.left_out + index + 1} of ${data.left_out + clips.length}`;
  byId("scrubber").ariaValueText = byId("count").textContent;
  showMargin(clip);
  stage.takeIn(...poses.slice(over ? -1 : Math.max(index, 0), index + 2));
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
const back = () => jump(times.findLast((time) => time < now) ?? 0);
const forward = () => jump(times.find((time) => time > now) ?? total);

byId("play").onclick = toggle;
byId("back").onclick = back;
byId("forward").onclick = forward;
byId("scrubber").oninput = (event) => jump(Number(event.target.value));
byId("fall").onclick = () => {
  byId("speed").value = "1";
  seek(times[fatal]);
  play();
};
document.onkeydown = (event) => {
  const action = { " ": toggle, ArrowLeft: back, ArrowRight: forward }[event.key];
  const taken = event.target.matches(event.key === " " ? "button, select" : "select");
  if (!action || taken || event.altKey || event.metaKey) return;
  event.preventDefault();
  action();
};

panel.names = data.players;
byId("subtitle").textContent = data.subtitle;
byId("warning").textContent = data.warning ?? "";
byId("engine").textContent = data.note;
byId("scrubber").max = total;
byId("fall").hidden = fatal < 0;
stage.load(data.set);
drawMargins();
seek(0);
if (clips.length && !prefersStillness()) play();
