// Playing clips. A pose is seven numbers: a centre in millimetres, and a quaternion.

export const POSE = 7;
const FINGER_UNITS = [20, 20, 20, 1000, 1000, 1000, 1000, 20, 20, 20, 100];

export function unpack(numbers) {
  return Float32Array.from(numbers, (value, index) => value / (index % POSE < 3 ? 100 : 10000));
}

/** A finger's pose, its tip's three sizes and its opacity. Before those, a key has the finger's number. */
export const unpackFinger = (numbers) => FINGER_UNITS.map((unit, index) => numbers[index + 1] / unit);

export const duration = (clip) => clip.keys.at(-1).ms;

/** Every block's pose, and the fingers, `ms` into a clip that begins with the poses `start`. */
export function sample(clip, start, ms) {
  const poses = start.slice();
  let last = clip.keys[0];
  for (const key of clip.keys.slice(1)) {
    const share = ms >= key.ms ? 1 : (ms - last.ms) / (key.ms - last.ms);
    key.unpacked ??= unpack(key.poses);
    key.rows.forEach((row, index) => blend(poses, POSE * row, key.unpacked, POSE * index, share));
    if (share < 1) return { poses, fingers: blendFingers(last.fingers, key.fingers, share) };
    last = key;
  }
  return { poses, fingers: last.fingers.map(unpackFinger) };
}

/** The resistance that the hand feels now, and the most so far; null if that is not known. */
export function feltAt(clip, ms) {
  if (!clip?.felt_n) return null;
  const soFar = clip.felt_n.filter((_, index) => clip.keys[index].ms <= ms);
  return { now: soFar.at(-1), most: Math.max(...soFar) };
}

export function endPoses(clip, start) {
  return clip.keys.some((key) => key.rows.length) ? sample(clip, start, Infinity).poses : start;
}

function blend(poses, at, goal, from, share) {
  let agreement = 0;
  for (let part = 3; part < POSE; part++) agreement += poses[at + part] * goal[from + part];
  for (let part = 0; part < POSE; part++) {
    const sign = part >= 3 && agreement < 0 ? -1 : 1; // turn the short way round
    poses[at + part] += share * (sign * goal[from + part] - poses[at + part]);
  }
}

/** Those that are in both keys. */
function blendFingers(earlier, later, share) {
  return earlier.flatMap((numbers) => {
    const next = later.find(([number]) => number === numbers[0]);
    if (!next) return [];
    const [finger, goal] = [numbers, next].map(unpackFinger);
    blend(finger, 0, goal, 0, share);
    return [finger.map((value, index) => (index < POSE ? value : value + share * (goal[index] - value)))];
  });
}
