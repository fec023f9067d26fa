// The blocks, the hand and the table. Lengths are in millimetres, and z points up.
import * as THREE from "three";
import { RoundedBoxGeometry } from "three/rounded-box";

const LAYER_TEXELS = 96;
const BORDERS = { legal: "#ffffff", chosen: "#ff4df0", ghost: "#ff4df0" };
const GHOST = { fill: "#ffe6fc", ink: "#8a1580" };
const DIMMED = 0.36;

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

  /** `mark` is plain, dim, legal or chosen; or ghost, with a slot's letter for the token. */
  material(token, mark) {
    const key = `${token} ${mark}`;
    if (!this.materials.has(key)) {
      const material = new THREE.MeshLambertMaterial({ map: this.#texture(token, BORDERS[mark]) });
      if (mark === "dim") material.color.setScalar(DIMMED);
      if (mark === "ghost") Object.assign(material, { transparent: true, opacity: 0.8 });
      if (mark in BORDERS) {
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

  #texture(token, border) {
    const [length, width, height] = this.size;
    const look = this.looks.blocks[token] ?? { ...GHOST, face: token, label: token };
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

export function buildHand(look, shape) {
  const hand = new THREE.Group();
  const outline = new THREE.MeshBasicMaterial({ color: "#3b3f4d", side: THREE.BackSide });
  look.shapes[shape].forEach((bone, index, bones) => {
    const [start, end] = [0, 3].map((at) => new THREE.Vector3().fromArray(bone, at));
    const along = end.clone().sub(start);
    const color = index === bones.length - 1 ? look.sleeve : look.glove;
    const skin = new THREE.MeshLambertMaterial({ color, emissive: color, emissiveIntensity: 0.2 });
    for (const [material, swelling] of [[skin, 0], [outline, 0.7]]) {
      const capsule = new THREE.CapsuleGeometry(bone[6] + swelling, along.length(), 4, 12);
      const mesh = new THREE.Mesh(capsule, material);
      mesh.position.lerpVectors(start, end, 0.5);
      mesh.quaternion.setFromUnitVectors(new THREE.Vector3(0, 1, 0), along.clone().normalize());
      mesh.castShadow = material === skin;
      hand.add(mesh);
    }
  });
  return hand;
}

/** A round table of radius 1, with its top at z = 0. */
export function buildTable() {
  const geometry = new THREE.CylinderGeometry(1, 1, 0.035, 96).translate(0, -0.0175, 0);
  const material = new THREE.MeshLambertMaterial({ color: "#e6cda2" });
  const table = new THREE.Mesh(geometry.rotateX(Math.PI / 2), material);
  table.receiveShadow = true;
  return table;
}
