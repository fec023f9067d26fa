// A tap, a scrape and the crash, made on the spot. They follow only what is seen, so they tell nothing more.
import { recall, remember } from "stacko/play-controls";
import { duration, POSE, unpack } from "stacko/timeline";

const RING_HZ = [820, 1370, 2310]; // chosen to be uneven, as a struck block's tones are
const KNOCK_S = 0.09;
const UNANIMATED_S = { move: 0.3, fall: 0.9 };
const LANDED_MM = 2;

export class Sound {
  #on = recall("sound") ?? true;
  #audio = null;

  constructor(button) {
    const show = () => (button.textContent = this.#on ? "Sound on" : "Sound off");
    button.onclick = () => {
      this.#on = !this.#on;
      remember("sound", this.#on);
      show();
      this.#audio?.context.close(); // which also stops what is still to come
      this.#audio = null;
      this.#wake();
    };
    show();
    // A browser lets a page make sound only once it has been used.
    for (const type of ["pointerup", "keydown"]) document.addEventListener(type, () => this.#wake(), { capture: true });
  }

  /** The sounds of a clip that starts now from the poses `start`, at `speed` times its own pace. */
  play(clip, start, heightMm, speed) {
    if (!this.#audio) return;
    const seconds = speed < Infinity ? duration(clip) / 1000 / speed : UNANIMATED_S[clip.kind === "fall" ? "fall" : "move"];
    const now = this.#audio.context.currentTime;
    const time = (ms) => now + (seconds * ms) / duration(clip);
    const moving = clip.keys.flatMap(({ rows }, index) => (rows.length ? [index] : []));
    const [first, last] = [clip.keys[moving[0] - 1], clip.keys[moving.at(-1)]].map((key) => time(key?.ms ?? 0));
    if (clip.kind === "probe") this.#knock(time(0.3 * duration(clip)), 0.35, 1.3);
    if (clip.kind === "place") this.#knock(last, 0.6, 1);
    if (["pull", "straighten"].includes(clip.kind) && moving.length) this.#scrape(first, Math.max(last - first, 0.15));
    if (!clip.fell) return;
    for (const ms of landings(clip, start, heightMm)) {
      for (const [delay, volume] of [[0, 0.8], [0.11, 0.35]]) { // it bounces once
        this.#knock(time(ms) + delay + 0.04 * Math.random(), volume, 0.55 + 0.6 * Math.random());
      }
    }
  }

  #wake() {
    if (!this.#on || !window.AudioContext) return;
    this.#audio ??= openAudio();
    this.#audio.context.resume();
  }

  #knock(at, volume, pitch) {
    const { context, output, knock } = this.#audio;
    const source = new AudioBufferSourceNode(context, { buffer: knock, playbackRate: pitch });
    source.connect(new GainNode(context, { gain: volume })).connect(output);
    source.start(at);
  }

  #scrape(at, seconds) {
    const { context, output, hiss } = this.#audio;
    const source = new AudioBufferSourceNode(context, { buffer: hiss, loop: true });
    const swell = new GainNode(context, { gain: 0 });
    swell.gain.setValueCurveAtTime([0, 0.3, 0.24, 0.28, 0.16, 0], at, seconds);
    source.connect(new BiquadFilterNode(context, { type: "bandpass", frequency: 1500 })).connect(swell).connect(output);
    source.start(at);
    source.stop(at + seconds);
  }
}

function openAudio() {
  const context = new AudioContext();
  const output = new DynamicsCompressorNode(context); // dozens of blocks may land at once
  output.connect(context.destination);
  const noise = () => 2 * Math.random() - 1;
  const ring = (s) => RING_HZ.reduce((sum, hz) => sum + Math.sin(2 * Math.PI * hz * s) * Math.exp((-s * hz) / 14), 0);
  const wave = (seconds, at) => {
    const { sampleRate } = context;
    const buffer = context.createBuffer(1, Math.round(seconds * sampleRate), sampleRate);
    buffer.copyToChannel(Float32Array.from({ length: buffer.length }, (_, index) => at(index / sampleRate)), 0);
    return buffer;
  };
  const knock = wave(KNOCK_S, (s) => 0.25 * (ring(s) + noise() * Math.exp(-600 * s)));
  return { context, output, knock, hiss: wave(1, noise) };
}

/** When each block that falls in this clip gets to the bottom, so one block is a clack and many a crash. */
function landings(clip, start, heightMm) {
  const drops = new Map();
  for (const { ms, rows, poses } of clip.keys) {
    const now = unpack(poses);
    rows.forEach((row, index) => {
      const mm = start[POSE * row + 2] - now[POSE * index + 2];
      if (mm > Math.max(heightMm / 2, (drops.get(row)?.mm ?? 0) + LANDED_MM)) drops.set(row, { ms, mm });
    });
  }
  return [...drops.values()].map(({ ms }) => ms);
}
