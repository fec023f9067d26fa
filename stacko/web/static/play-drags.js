// What a drag means. It only previews a move: the hand makes it once the drag is let go.
import { Vector3 } from "three";

const FAR_ENOUGH = { widths: 0.8, px: 24 };
const WIDEST_MISS_RAD = 0.9; // between a drag and the way that it is taken for
const LEAST_SCALE = 0.35; // a way that points at the eye is dragged as if it were this long
const LONGEST_GAP_MS = 100; // a pointer that sends nothing for longer was resting
const NEAR_SLOT = { lengths: 0.6, px: 36 };
const VERBS = { slide: "slide it out", push: "push it out", tap: "knock it out" };
const ADVERBS = { slow: " slowly", steady: " steadily", fast: " fast" };

/** Lengthwise is a push, or knocks if it is fast. Outwards, for a side block, is a slide. */
export class PullDrag {
  #way = null;
  #path; // how far the pointer was from its start, by the time that it had spent moving
  #lastMs;

  constructor(stage, turn, block, start, ms) {
    Object.assign(this, { stage, turn, block, start, centre: stage.centreOf(block) });
    this.ways = this.#waysOut();
    this.#path = [{ shift: start.clone().sub(start), ms: 0 }];
    this.#lastMs = ms;
  }

  get arrows() {
    return this.ways.map(({ onScreen }) => onScreen);
  }

  get preview() {
    const mm = this.#way && Math.min(this.#travelMm(this.#path.at(-1)), 1.3 * this.stage.kit.size[0]);
    return this.#way && { row: this.block.row, centre: this.centre.clone().addScaledVector(this.#way.axis, mm) };
  }

  get ready() {
    if (!this.#way) return false;
    const mm = this.#travelMm(this.#path.at(-1));
    return mm >= FAR_ENOUGH.widths * this.stage.kit.size[1] && mm * this.#way.pxPerMm >= FAR_ENOUGH.px;
  }

  get words() {
    if (!this.ready) return this.#way ? "Further…" : "Follow an arrow";
    const { style, speed } = this.#technique();
    return `Let go to ${VERBS[style]}${this.turn.view.simulated ? ADVERBS[speed] : ""}`;
  }

  follow(point, ms) {
    const shift = point.clone().sub(this.start);
    this.#path.push({ shift, ms: this.#path.at(-1).ms + Math.min(ms - this.#lastMs, LONGEST_GAP_MS) });
    this.#lastMs = ms;
    const miss = ({ onScreen }) => onScreen.angleTo(shift);
    const nearest = least(this.ways, miss);
    this.#way = miss(nearest) < WIDEST_MISS_RAD ? nearest : null;
  }

  finish() {
    this.turn.pull(this.block, this.#technique());
  }

  #waysOut() {
    const { stage, centre } = this;
    const [x, y] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0)];
    const [along, across] = parseInt(this.block.position) % 2 ? [x, y] : [y, x];
    const side = "abc".indexOf(this.block.position.at(-1)) - 1;
    const ways = [
      { axis: along, back: false },
      { axis: along.clone().negate(), back: true },
      ...(side ? [{ axis: across.multiplyScalar(side), back: false, sideways: true }] : []),
    ];
    return ways.map((way) => {
      const step = stage.project(centre.clone().add(way.axis)).sub(stage.project(centre));
      const pxPerMm = Math.max(step.length(), LEAST_SCALE * scaleAt(stage, centre));
      return { ...way, pxPerMm, onScreen: step.normalize() };
    });
  }

  #travelMm({ shift }) {
    return shift.dot(this.#way.onScreen) / this.#way.pxPerMm;
  }

  /** The speed is whichever of the three is nearest, by ratio, to that of the block's preview. */
  #technique() {
    const speeds = this.turn.view.speeds_mm_s;
    const dragged = this.#speedMmS();
    const speed = least(Object.keys(speeds), (name) => Math.abs(Math.log(speeds[name] / dragged)));
    const { sideways, back } = this.#way;
    return { style: sideways ? "slide" : speed === "fast" ? "tap" : "push", speed, back };
  }

  /** Over the middle of the stroke, so that taking aim and hesitating at the end do not count. */
  #speedMmS() {
    const travels = this.#path.map((moment) => this.#travelMm(moment));
    const [from, to] = [0.15, 0.85].map((share) => share * travels.at(-1));
    const first = travels.findLastIndex((mm) => mm <= from);
    const last = travels.findIndex((mm, index) => index > first && mm >= to);
    return (1000 * (travels[last] - travels[first])) / Math.max(this.#path[last].ms - this.#path[first].ms, 1);
  }
}

/** The block in hand follows the pointer, and drops into the nearest slot once it is close. */
export class PlaceDrag {
  #slot = null;

  constructor(stage, turn, start) {
    const { held_row: row, slots } = turn.view.turn;
    Object.assign(this, { stage, turn, start, row, slots, point: start });
  }

  get preview() {
    const { stage, row } = this;
    return this.ready ? { row, slot: this.#slot } : { row, centre: stage.unproject(this.point, stage.centreOf({ row })) };
  }

  get ready() {
    return this.#slot !== null;
  }

  get words() {
    return this.ready ? `Let go to place it in slot ${this.#slot}` : "To a pink slot…";
  }

  follow(point) {
    const { stage } = this;
    const away = (slot) => stage.project(stage.centreOf(slot)).distanceTo(point);
    const nearest = least(this.slots, away);
    const near = Math.max(NEAR_SLOT.px, NEAR_SLOT.lengths * stage.kit.size[0] * scaleAt(stage, stage.centreOf(nearest)));
    this.point = point;
    this.#slot = away(nearest) < Math.min(near, point.distanceTo(this.start)) ? nearest.slot : null;
  }

  finish() {
    this.turn.place(this.#slot);
  }
}

const least = (items, measure) => items.reduce((best, item) => (measure(item) < measure(best) ? item : best));

/** How many pixels a millimetre takes up at a point of the scene, when it is seen square on. */
function scaleAt(stage, point) {
  const beside = stage.project(point).add({ x: 1, y: 0 });
  return 1 / stage.unproject(beside, point).distanceTo(point);
}
