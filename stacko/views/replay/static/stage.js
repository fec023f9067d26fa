// The 3D view. It draws only when something has changed.
import * as THREE from "three";
import { OrbitControls } from "three/orbit";
import { element, prefersStillness } from "stacko/dom";
import { BlockKit, buildFinger, buildLayerNumber, buildTable } from "stacko/models";
import { POSE } from "stacko/timeline";

const FIELD_DEG = 26;
const FROM = new THREE.Vector3(0.72, 0.62, 0.3).normalize();
const EASING_MS = 260;

export class Stage {
  /** Hears of each new picture, so that what lies over the tower can keep up with the view. */
  onDrawn = null;

  #blocks = [];
  #ghosts = [];
  #preview = null;
  #fingers = [];
  #numbers = new Map();
  #view = null; // the box that the camera takes in
  #goal = null;
  #drawnAt = 0;
  #due = false;

  constructor(parent, looks) {
    this.looks = looks;
    this.scene = new THREE.Scene();
    this.table = buildTable();
    this.sun = new THREE.DirectionalLight("#ffffff", 1.35);
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.set(1024, 1024);
    Object.assign(this.sun.shadow, { normalBias: 1.2, radius: 2.5, intensity: 0.75 });
    this.scene.add(this.table, this.sun, new THREE.AmbientLight("#ffffff", 1.95));
    this.camera = new THREE.PerspectiveCamera(FIELD_DEG, 1, 20, 40000);
    this.camera.up.set(0, 0, 1);
    this.canvas = element("canvas", { role: "img", ariaLabel: "The tower" });
    parent.prepend(this.canvas);
    this.controls = new OrbitControls(this.camera, this.canvas);
    Object.assign(this.controls, { maxPolarAngle: 0.51 * Math.PI, minDistance: 150, maxDistance: 15000 });
    this.controls.addEventListener("change", () => this.#redraw());
    this.#startRenderer(parent);
  }

  /** Start a game with the blocks `{tokens, size_mm}`, and `sizes_mm` if each has its own. */
  load(set) {
    this.scene.remove(...this.#blocks);
    this.showGhosts([]);
    this.showPreview(null);
    this.kit?.dispose();
    this.kit = new BlockKit(this.looks, set.size_mm);
    this.#blocks = set.tokens.map((token, row) => this.#addBlock(token, "plain", { row }));
    set.sizes_mm?.forEach((size, row) => {
      this.#blocks[row].scale.fromArray(size.map((side, axis) => side / set.size_mm[axis]));
    });
    const [length, , height] = set.size_mm;
    this.table.scale.setScalar(Math.max(16 * length, 1.8 * height * set.tokens.length));
  }

  show({ poses, fingers }) {
    this.#blocks.forEach((block, row) => setPose(block, poses, row));
    for (const mesh of this.#fingers) mesh.visible = false;
    fingers.forEach((finger, index) => {
      const mesh = (this.#fingers[index] ??= buildFinger(this.looks.finger));
      setPose(mesh, finger, 0);
      mesh.scale.fromArray(finger, POSE);
      mesh.material.opacity = finger.at(-1);
      this.scene.add(Object.assign(mesh, { visible: true }));
    });
    this.#redraw();
  }

  /** `markOf(row)` is a mark that `BlockKit.material` knows. `loads` has one for each row. */
  mark(markOf, loads) {
    this.#blocks.forEach((block, row) => {
      block.material = this.kit.material(block.userData.token, markOf(row), loads?.[row]);
    });
    this.#redraw();
  }

  /** The last block touched, and the layer that gave way. With no collapse, nothing is marked. */
  markCollapse(collapse, loads) {
    this.mark((row) => {
      if (!collapse) return "plain";
      return row === collapse.row ? "chosen" : collapse.layer_rows.includes(row) ? "failed" : "dim";
    }, loads);
  }

  numberLayers(count, failedLayer) {
    for (const number of this.#numbers.values()) number.visible = false;
    for (let layer = 1; layer <= count; layer++) {
      const failed = layer === failedLayer;
      const key = `${layer} ${failed}`;
      if (!this.#numbers.has(key)) {
        this.#numbers.set(key, buildLayerNumber(layer, failed, this.kit.size));
        this.scene.add(this.#numbers.get(key));
      }
      this.#numbers.get(key).visible = true;
    }
    this.#redraw();
  }

  /** See-through blocks, each `{slot, pose}`, where the block in hand may go. */
  showGhosts(ghosts) {
    this.scene.remove(...this.#ghosts);
    this.#ghosts = ghosts.map(({ slot, pose }) => {
      const ghost = this.#addBlock(slot, "ghost", { slot });
      setPose(ghost, pose, 0);
      return Object.assign(ghost, { castShadow: false });
    });
    this.#redraw();
  }

  /** A see-through copy of a block, where a drag would take it: `centre`, or a ghost's `slot`. */
  showPreview(preview) {
    if (!preview && !this.#preview) return;
    this.scene.remove(this.#preview);
    this.#preview = preview && this.#addBlock(this.#blocks[preview.row].userData.token, "preview");
    if (preview) {
      const like = this.#meshOf(preview);
      this.#preview.position.copy(preview.centre ?? like.position);
      this.#preview.quaternion.copy(like.quaternion);
    }
    for (const ghost of this.#ghosts) ghost.visible = ghost.userData.picked.slot !== preview?.slot;
    this.#redraw();
  }

  /** What is at a point of the canvas: `{row}` for a block, `{slot}` for a ghost, or null. */
  pick({ x, y }) {
    const { clientWidth, clientHeight } = this.canvas;
    this.scene.updateMatrixWorld(); // the blocks may not have been drawn since they moved
    const ray = new THREE.Raycaster();
    ray.setFromCamera(new THREE.Vector2((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight), this.camera);
    return ray.intersectObjects([...this.#blocks, ...this.#ghosts])[0]?.object.userData.picked ?? null;
  }

  centreOf(picked) {
    return this.#meshOf(picked).position.clone();
  }

  /** Where a point of the scene is on the canvas. */
  project(point) {
    const { x, y } = point.clone().project(this.camera);
    return new THREE.Vector2(((1 + x) * this.canvas.clientWidth) / 2, ((1 - y) * this.canvas.clientHeight) / 2);
  }

  /** The point of the scene that is at `{x, y}` on the canvas, and as far away as `beside`. */
  unproject({ x, y }, beside) {
    const { clientWidth, clientHeight } = this.canvas;
    const depth = beside.clone().project(this.camera).z;
    return new THREE.Vector3((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight, depth).unproject(this.camera);
  }

  /** Whether a layer's slots run a, b, c from the left, as the tower is seen now. */
  runsRightwards(layer) {
    const from = this.#view ? this.camera.position.clone().sub(this.controls.target) : FROM;
    return layer % 2 ? from.x >= 0 : from.y <= 0;
  }

  /** Move the camera, from wherever the viewer has turned it, to take in these sets of poses. */
  takeIn(...poseSets) {
    const [length, , height] = this.kit.size;
    const [xs, ys, zs] = [0, 1, 2].map((axis) => {
      const ranges = poseSets.map((poses) => mostOf(poses, axis));
      return [Math.min(...ranges.map(([low]) => low)), Math.max(...ranges.map(([, high]) => high))];
    });
    const spread = Math.hypot(xs[1] - xs[0], ys[1] - ys[0]);
    const rubble = spread > 1.2 * length; // the centres of a standing tower are closer
    const top = zs[1] + 5.5 * height;
    const middle = ([low, high]) => (rubble ? (low + high) / 2 : 0);
    const across = Math.max(1.9 * length, rubble ? spread / 2 + 1.4 * length : 0);
    const bottom = rubble ? -0.35 * across : 0; // rubble in front is seen below the tower's foot
    const up = Math.max(0.56 * (top - bottom) + 0.3 * length, 0.8 * across);
    const centre = new THREE.Vector3(middle(xs), middle(ys), Math.max(top + bottom, 0) / 2);
    this.#goal = { centre, across, up };
    this.#light(Math.max(6 * length, 1.35 * top));
    this.#redraw();
  }

  #light(reach) {
    this.sun.position.set(0.75 * reach, -0.1 * reach, 1.5 * reach);
    const edges = { left: -reach, right: reach, top: reach, bottom: -reach, far: 4 * reach };
    Object.assign(this.sun.shadow.camera, edges).updateProjectionMatrix();
  }

  #meshOf({ row, slot }) {
    return slot ? this.#ghosts.find((ghost) => ghost.userData.picked.slot === slot) : this.#blocks[row];
  }

  #addBlock(token, mark, picked) {
    const block = new THREE.Mesh(this.kit.geometry, this.kit.material(token, mark));
    Object.assign(block, { castShadow: true, userData: { token, picked } });
    this.scene.add(block);
    return block;
  }

  #startRenderer(parent) {
    const context = this.canvas.getContext("webgl2", { alpha: true, antialias: true });
    if (!context) {
      const excuse = "This browser has no WebGL 2, so the tower cannot be drawn.";
      parent.append(element("p", { className: "no-webgl" }, excuse));
      return;
    }
    this.renderer = new THREE.WebGLRenderer({ canvas: this.canvas, context, alpha: true });
    this.renderer.shadowMap.enabled = true;
    this.canvas.addEventListener("webglcontextrestored", () => this.#redraw());
    new ResizeObserver(() => {
      if (!parent.clientWidth || !parent.clientHeight) return;
      this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
      this.renderer.setSize(parent.clientWidth, parent.clientHeight, false);
      this.camera.aspect = parent.clientWidth / parent.clientHeight;
      this.camera.updateProjectionMatrix();
      this.#redraw();
    }).observe(parent);
  }

  #redraw() {
    if (this.#due || !this.renderer) return;
    this.#due = true;
    this.canvas.ariaBusy = "true";
    const askedAt = performance.now();
    requestAnimationFrame(() => {
      const now = performance.now();
      const waited = askedAt - this.#drawnAt < 1 ? now - this.#drawnAt : now - askedAt;
      const share = prefersStillness() ? 1 : 1 - Math.exp(-Math.max(waited, 16) / EASING_MS);
      const settled = !this.#goal || this.#easeCamera(share);
      this.renderer.render(this.scene, this.camera);
      this.#drawnAt = performance.now();
      this.#due = false;
      this.canvas.ariaBusy = String(!settled);
      this.onDrawn?.();
      if (!settled) this.#redraw();
    });
  }

  /** Only the change is applied, so the viewer's own turn, pan and zoom are kept. */
  #easeCamera(share) {
    const { centre, across, up } = this.#goal;
    const { position, aspect } = this.camera;
    const { target } = this.controls;
    const distance = Math.max(up, across / aspect) / Math.tan((FIELD_DEG * Math.PI) / 360);
    if (!this.#view) {
      this.#view = { centre: centre.clone(), distance };
      position.copy(FROM).multiplyScalar(distance).add(target.copy(centre));
    }
    const view = this.#view;
    const shift = centre.clone().sub(view.centre);
    const near = shift.length() < 1 && Math.abs(distance / view.distance - 1) < 0.004;
    const settled = near || share === 1;
    const zoom = 1 + (settled ? 1 : share) * (distance / view.distance - 1);
    shift.multiplyScalar(settled ? 1 : share);
    position.sub(target).multiplyScalar(zoom).add(target.add(shift));
    view.centre.add(shift);
    view.distance *= zoom;
    this.controls.update();
    return settled;
  }
}

function setPose(mesh, poses, row) {
  mesh.position.fromArray(poses, POSE * row);
  mesh.quaternion.fromArray(poses, POSE * row + 3).normalize();
}

/** The range of the blocks along an axis, less the few that are in the hand or have skidded off. */
function mostOf(poses, axis) {
  const values = poses.filter((_, index) => index % POSE === axis).sort();
  const spared = Math.min(Math.ceil(values.length / 15), Math.floor((values.length - 1) / 2), 3);
  return [values[spared], values.at(-1 - spared)];
}
