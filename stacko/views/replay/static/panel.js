// The parts of the page that tell whose move it is, what they did and who won.
import { byId, element } from "stacko/dom";

const BLOCK_TOKEN = /\b([RYGB][1-4SRD]|W)\b/;

export class Panel {
  constructor(looks) {
    this.looks = looks;
    this.names = [];
  }

  block(token, text) {
    const look = this.looks.blocks[token];
    const node = element("span", { className: "block" }, text ?? look.label);
    Object.assign(node.style, { background: look.fill, color: look.ink });
    return node;
  }

  colour(name) {
    return this.block(this.looks.colours[name], name);
  }

  /** A sentence from the server, with each block's token drawn as that block. */
  words(text) {
    return text.split(BLOCK_TOKEN).map((part, index) => (index % 2 ? this.block(part) : part));
  }

  showTable(table, active, result) {
    const tags = { [result?.winner]: "★ wins", [result?.toppler]: "loses" };
    const seats = this.names.map((name, index) => {
      const seat = index + 1;
      const arrow = seat === active && !result && (table.direction > 0 ? "↓" : "↑");
      return element(
        "li",
        seat === active ? { ariaCurrent: "true" } : {},
        element("span", { className: "number" }, seat),
        element("span", { className: "name" }, name),
        element("span", { className: "tag" }, tags[seat] ?? arrow),
      );
    });
    byId("seats").replaceChildren(...seats);
    byId("moved").textContent = `${table.blocks_moved} moved`;
    const last = table.last_block ? ["last ", this.block(table.last_block)] : [];
    const named = table.named_colour ? [" ", this.colour(table.named_colour)] : [];
    byId("last").replaceChildren(...last, ...named);
  }

  sentence(clip) {
    return [element("b", {}, this.who(clip.seat)), " ", ...this.words(clip.words)];
  }

  showMove(clip) {
    byId("caption").replaceChildren(...(clip ? this.sentence(clip) : []));
    byId("note").textContent = clip?.note ?? "";
  }

  showResult(result) {
    byId("result").hidden = !result;
    if (!result) return;
    this.showMove(null);
    byId("winner").textContent = result.winner ? `${this.who(result.winner)} wins!` : result.otherwise;
    byId("why").textContent = result.why;
  }

  who(seat) {
    const name = this.names[seat - 1];
    const shared = this.names.indexOf(name) !== this.names.lastIndexOf(name);
    return shared ? `Seat ${seat} (${name})` : name;
  }
}
