// A mouse or a finger on the tower: a tap probes, and a drag pulls or places. Other drags turn the view.
import { Vector2 } from "three";
import { byId, element } from "stacko/dom";
import { PlaceDrag, PullDrag } from "stacko/play-drags";

const TAP = { px: 7, ms: 400 };
const HANDLE_PX = 26;
const FINGER_MISSES_PX = [[0, -5], [0, 5], [-7, 0], [7, 0]];
const ABOVE_FINGER_PX = 64;

export class Gestures {
  #press = null; // the first pointer that is down, and the drag that it has begun, if any

  constructor(stage, turn) {
    Object.assign(this, { stage, turn });
    const { canvas } = stage;
    // It captures, to decide before the view's own controls do whether this press may turn it.
    canvas.addEventListener("pointerdown", (event) => this.#down(event), { capture: true });
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#up(event));
    canvas.addEventListener("pointercancel", () => this.#cancel());
    canvas.addEventListener("pointerleave", () => this.#say([]));
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.#cancel());
  }

  /** Forget any press. Its preview stays until the stage is next told what to show. */
  stop() {
    this.#press = null;
    this.stage.controls.enableRotate = true;
    byId("ways").replaceChildren();
    this.#say([]);
    this.followView();
  }

  /** A ring marks the block in hand, which may be behind the tower. */
  followView() {
    const at = this.#heldAt();
    byId("handle").hidden = !at;
    if (at) moveTo(byId("handle"), at);
  }

  /** The turn, if it can be played on a tower that is drawn. */
  get #playable() {
    return this.stage.renderer && this.turn.view?.turn;
  }

  #heldAt() {
    const row = this.#playable?.held_row ?? null;
    return row === null ? null : this.stage.project(this.stage.centreOf({ row }));
  }

  #pointOf({ clientX, clientY }) {
    const { left, top } = this.stage.canvas.getBoundingClientRect();
    return new Vector2(clientX - left, clientY - top);
  }

  /** What a person can act on at a point: a `block` of the tower, a `slot`, or the block `held`. */
  #targetAt(point) {
    const turn = this.#playable;
    const picked = turn && this.stage.pick(point);
    if (turn?.phase === "pull") return { block: turn.blocks.find(({ row }) => row === picked?.row) };
    if (turn?.phase !== "place") return {};
    return { slot: picked?.slot, held: picked?.row === turn.held_row || point.distanceTo(this.#heldAt()) < HANDLE_PX };
  }

  /** On a phone a block is thinner than a finger, so one that just misses a bright block gets it. */
  #targetOfFinger(point) {
    const near = FINGER_MISSES_PX.map(([x, y]) => point.clone().add({ x, y }));
    const targets = [point, ...near].map((one) => this.#targetAt(one));
    return targets.find(({ block }) => block && !block.objection) ?? targets[0];
  }

  #down(event) {
    this.#cancel(); // a second finger makes a pinch
    if (!event.isPrimary || event.button !== 0) return;
    const { stage, turn } = this;
    const point = this.#pointOf(event);
    const { block, slot, held } = event.pointerType === "touch" ? this.#targetOfFinger(point) : this.#targetAt(point);
    let drag = null;
    if (held) drag = new PlaceDrag(stage, turn, point);
    if (block && !block.objection) drag = new PullDrag(stage, turn, block, point, event.timeStamp);
    this.#press = { id: event.pointerId, ms: event.timeStamp, point, block, slot, drag, moved: false };
    stage.controls.enableRotate = !drag;
    byId("ways").replaceChildren(...(drag?.arrows ?? []).map((towards) => arrow(point, towards)));
  }

  #move(event) {
    const press = this.#press;
    const point = this.#pointOf(event);
    if (!press) return event.buttons ? this.#say([]) : this.#hover(point);
    if (event.pointerId !== press.id) return;
    if (!press.moved && point.distanceTo(press.point) >= TAP.px) {
      press.moved = true;
      if (press.drag && press.block) this.turn.choose(press.block.row);
    }
    if (!press.drag) return this.#say([]);
    // A slow page is handed several movements at once, each with its own time.
    const merged = event.getCoalescedEvents?.() ?? [];
    for (const one of merged.length ? merged : [event]) press.drag.follow(this.#pointOf(one), one.timeStamp);
    if (!press.moved) return;
    this.stage.showPreview(press.drag.preview);
    this.#say([press.drag.words], { x: point.x - 60, y: point.y - ABOVE_FINGER_PX });
  }

  #up(event) {
    if (event.pointerId !== this.#press?.id) return;
    const { block, slot, drag, moved, ms } = this.#press;
    if (moved && drag?.ready) return drag.finish();
    this.#cancel();
    if (moved) return;
    if (slot) this.turn.place(slot);
    if (!block) return;
    this.turn.choose(block.row);
    if (drag && event.timeStamp - ms < TAP.ms && this.turn.canProbe(block)) this.turn.probe(block);
  }

  #cancel() {
    if (!this.#press) return;
    this.stop();
    this.stage.showPreview(null);
  }

  #hover(point) {
    const { block, slot, held } = this.#targetAt(point);
    const words = block ? this.turn.describe(block) : slot ? [`Place in slot ${slot}`] : held ? ["Drag it to a pink slot"] : [];
    this.stage.canvas.style.cursor = held || (block && !block.objection) ? "grab" : words.length ? "pointer" : "move";
    this.#say(words, point.addScalar(16));
  }

  #say(words, at) {
    const tip = byId("tip");
    tip.hidden = !words.length;
    tip.replaceChildren(...words);
    if (!words.length) return;
    const room = this.stage.canvas.clientWidth - tip.offsetWidth;
    moveTo(tip, { x: Math.max(Math.min(at.x, room), 0), y: Math.max(at.y, 0) });
  }
}

function moveTo(node, { x, y }) {
  Object.assign(node.style, { left: `${x}px`, top: `${y}px` });
}

function arrow(from, towards) {
  const node = element("div");
  moveTo(node, from);
  node.style.rotate = `${towards.angle()}rad`;
  return node;
}
