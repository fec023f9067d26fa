// The blocks, the fingers and the table. Lengths are in millimetres, and z points up.
import * as THREE from "three";
import { RoundedBoxGeometry } from "three/rounded-box";

const LAYER_TEXELS = 96;
const BORDERS = { legal: "#ffffff", chosen: "#ff4df0", ghost: "#ff4df0", preview: "#ff4df0", barred: "#ffffff", failed: "#19e6ff" };
const GHOST = { fill: "#ffe6fc", ink: "#8a1580" };
const FINGER_SIDES = 24;
const DIMMED = 0.36;
// From a block that carries nothing to one that carries all that is above its layer.
const LOAD_FILLS = ["#ffffff", "#fde3a7", "#f9ad5c", "#ea6b38", "#b92d2b", "#63101f"];

export const loadGradient = `linear-gradient(to right, ${LOAD_FILLS})`;

/** One set's blocks. A texture has a block's long side on the left, and its end on the right. */
export class BlockKit {
  constructor(looks, size) {
    this.looks = looks;
    this.size = size;
    this.materials = new Map();
    const [length, width, height] = size;
    this.sideShare = length / (length + width);
    this.geometry = new RoundedBoxGeometry(length, height, width, 2, height / 12);
    this.#mapFaces();
    this.geometry.rotateX(Math.PI / 2);
  }

  /** `mark` is plain, dim or one of `BORDERS`; a ghost comes, with a slot's letter for the token.
   * With a `load`, from 0 to 1, the block has the colour of that in place of its own. Only 0 is white. */
  material(token, mark, load) {
    const shade = load === undefined ? null : Math.ceil(load * (LOAD_FILLS.length - 1));
    const key = `${token} ${mark} ${shade}`;
    if (!this.materials.has(key)) {
      const material = new THREE.MeshLambertMaterial({ map: this.#texture(token, mark, shade) });
      const dull = shade === null && (mark === "dim" || mark === "barred");
      if (dull) material.color.setScalar(DIMMED);
      if (mark === "ghost") Object.assign(material, { transparent: true, opacity: 0.8 });
      // It shows through the tower, as a block may be dragged out at the back.
      if (mark === "preview") Object.assign(material, { transparent: true, opacity: 0.8, depthTest: false });
      if (mark in BORDERS && !dull) {
        material.emissiveMap = material.map;
        material.emissive.setScalar(0.22);
      }
      this.materials.set(key, material);
    }
    return this.materials.get(key);
  }

  dispose() {
    this.geometry.dispose();
    for (const material of this.materials.values()) {
      material.map.dispose();
      material.dispose();
    }
  }

  #mapFaces() {
    const { uv } = this.geometry.attributes;
    const share = this.sideShare;
    for (const { start, count, materialIndex: face } of this.geometry.groups) {
      for (let vertex = start; vertex < start + count; vertex++) {
        const u = uv.getX(vertex);
        if (face < 2) uv.setX(vertex, share + u * (1 - share));
        else if (face < 4) uv.setXY(vertex, 0.16 * share, 0.5); // the top and bottom are plain
        else uv.setX(vertex, u * share);
      }
    }
    this.geometry.clearGroups();
  }

  #texture(token, mark, shade) {
    const border = BORDERS[mark];
    const [length, width, height] = this.size;
    const own = this.looks.blocks[token] ?? { ...GHOST, face: token, label: token };
    const look = shade === null ? own : { ...own, fill: LOAD_FILLS[shade], ink: shade > 3 ? "#ffffff" : "#2b2d33" };
    const canvas = document.createElement("canvas");
    canvas.height = LAYER_TEXELS;
    canvas.width = Math.round(((length + width) / height) * LAYER_TEXELS);
    const pen = canvas.getContext("2d");
    pen.fillStyle = look.fill;
    pen.fillRect(0, 0, canvas.width, canvas.height);
    const side = canvas.width * this.sideShare;
    for (const [left, wide] of [[0, side], [side, canvas.width - side]]) {
      printLabel(pen, look, left + wide / 2, Math.min(0.8 * wide, 0.6 * side));
      pen.strokeStyle = border ?? "#00000038";
      pen.lineWidth = border ? 12 : 5;
      const inset = pen.lineWidth / 2;
      pen.strokeRect(left + inset, inset, wide - 2 * inset, LAYER_TEXELS - 2 * inset);
      if (mark === "barred") pen.stroke(new Path2D(`M${left} 0l${wide} ${LAYER_TEXELS}M${left} ${LAYER_TEXELS}l${wide} ${-LAYER_TEXELS}`));
    }
    const texture = new THREE.CanvasTexture(canvas);
    return Object.assign(texture, { colorSpace: THREE.SRGBColorSpace, anisotropy: 4 });
  }
}

/** The face is large, after the colour's letter, which is for those who confuse the colours. */
function printLabel(pen, look, middle, room) {
  const letter = look.label.slice(0, look.label.length - look.face.length);
  const parts = [[letter, 0.5], [look.face, 0.82]].map(([text, size]) => {
    pen.font = `800 ${size * LAYER_TEXELS}px system-ui, "DejaVu Sans", sans-serif`;
    return { text, font: pen.font, width: pen.measureText(text).width };
  });
  const width = parts[0].width + parts[1].width;
  const squeeze = Math.min(1, room / width);
  let left = middle - (squeeze * width) / 2;
  pen.fillStyle = look.ink;
  for (const part of parts.filter(({ text }) => text)) {
    pen.font = part.font;
    pen.fillText(part.text, left, 0.79 * LAYER_TEXELS, squeeze * part.width);
    left += squeeze * part.width;
  }
}

/** A layer's number. It stays to the left of the tower, however the view is turned. */
export function buildLayerNumber(layer, failed, [length, , height]) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 96, height: 64 });
  const pen = canvas.getContext("2d");
  if (failed) {
    pen.fillStyle = BORDERS.failed;
    pen.fillRect(0, 0, canvas.width, canvas.height);
  }
  Object.assign(pen, { fillStyle: "#2b2d33", font: '700 52px system-ui, "DejaVu Sans", sans-serif', textAlign: "center" });
  pen.fillText(layer, canvas.width / 2, 51, canvas.width);
  const map = Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
  const number = new THREE.Sprite(new THREE.SpriteMaterial({ map, depthWrite: false }));
  number.scale.set(1.5 * height, height, 1);
  number.center.x = 1 + (0.76 * length) / number.scale.x;
  number.position.z = (layer - 0.5) * height;
  return number;
}

/** A finger whose tip fills a unit cube, rounded off. The rest of it fades away along x. */
export function buildFinger({ rings, squareness, nail_oval: [middle, halfLength, halfBreadth], skin, nail }) {
  const geometry = new THREE.PlaneGeometry(1, 1, FINGER_SIDES, rings.length - 1);
  const { position, uv } = geometry.attributes;
  const colours = [];
  for (let vertex = 0; vertex < position.count; vertex++) {
    const [x, width, opacity] = rings[Math.floor(vertex / (FINGER_SIDES + 1))];
    const angle = (2 * Math.PI * (vertex % (FINGER_SIDES + 1))) / FINGER_SIDES; // from underneath
    const way = [-Math.sin(angle), -Math.cos(angle)];
    const reach = way.reduce((sum, part) => sum + Math.abs(part) ** squareness, 0) ** (1 / squareness);
    const [y, z] = way.map((part) => (part * width) / reach / 2);
    position.setXYZ(vertex, x, y, z);
    // The nail is half as wide as the texture, whose edge is all that the underside has.
    uv.setXY(vertex, 0.5 + (x - middle) / halfLength / 4, z > 0 ? 0.5 + y / halfBreadth / 4 : Number(y > 0));
    colours.push(1, 1, 1, opacity);
  }
  geometry.setAttribute("color", new THREE.Float32BufferAttribute(colours, 4)).computeVertexNormals();
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: skin });
  pen.fillRect(0, 0, 64, 64);
  pen.fillStyle = nail;
  pen.arc(32, 32, 16, 0, 2 * Math.PI);
  pen.fill();
  const map = Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
  return new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ map, vertexColors: true, transparent: true }));
}

/** A round table of radius 1, with its top at z = 0. */
export function buildTable() {
  const geometry = new THREE.CylinderGeometry(1, 1, 0.035, 96).translate(0, -0.0175, 0);
  const material = new THREE.MeshLambertMaterial({ color: "#e6cda2" });
  const table = new THREE.Mesh(geometry.rotateX(Math.PI / 2), material);
  table.receiveShadow = true;
  return table;
}
