// The parts of the page that tell whose move it is, what they did and who won.
import { byId, element } from "stacko/dom";

const BLOCK_OR_SEAT = /\b([RYGB][1-4SRD]|W|[Ss]eat \d+(?: \([^()]*\))?)(?!\w)/;
const FIGURE = /(,? \d+(?:\.\d+)? (?:mm|N)\b)/;
const GAUGE_HALF_N = 0.06; // the resistance that fills half of a gauge

export class Panel {
  constructor(looks) {
    this.looks = looks;
    this.names = [];
    this.roles = []; // such as "you" or "computer"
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

  /** A sentence from the server, with each block drawn as that block, and each seat by its name. */
  words(text) {
    return text.split(BLOCK_OR_SEAT).map((part, index) => {
      if (index % 2 === 0) return part;
      const seat = /^seat (\d+)/i.exec(part)?.[1];
      return seat ? element("bdi", {}, this.who(Number(seat)) ?? part) : this.block(part);
    });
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
        element(
          "span",
          { className: "who", title: name },
          element("span", { className: "name" }, name),
          element("span", { className: "role" }, this.roles[index]),
        ),
        element("span", { className: "tag" }, tags[seat] ?? arrow),
      );
    });
    byId("seats").replaceChildren(...seats);
    const current = seats[active - 1];
    if (current) byId("seats").scrollTo(current.offsetLeft - current.offsetWidth, current.offsetTop - current.offsetHeight);
    byId("moved").textContent = `Blocks moved: ${table.blocks_moved}`;
    const last = table.last_block ? ["Last placed ", this.block(table.last_block)] : [];
    const named = table.named_colour ? [" ", this.colour(table.named_colour)] : [];
    byId("last").replaceChildren(...last, ...named);
  }

  /** A move in words. It reads as well without its figures, which a page may hide. */
  sentence(clip) {
    const parts = clip.words.split(FIGURE).flatMap((part, index) => (index % 2 ? figure(part) : this.words(part)));
    return [element("b", { dir: "auto" }, this.who(clip.seat)), " ", ...parts];
  }

  showMove(clip, note = clip?.note) {
    byId("caption").replaceChildren(...(clip ? this.sentence(clip) : []));
    byId("note").replaceChildren(...(note ? this.words(note) : []));
  }

  showResistance(felt) {
    byId("resistance").hidden = !felt;
    if (!felt) return;
    const most = element("span", { className: "soft figure" }, `Most so far ${felt.most.toFixed(2)} N`);
    byId("resistance").replaceChildren(gauge("Resistance", felt.now), most);
  }

  showResult(result) {
    byId("result").hidden = !result;
    if (!result) return;
    byId("winner").textContent = result.winner ? `${this.who(result.winner)} wins!` : result.otherwise;
    const loser = result.toppler ? ` ${this.who(result.toppler)} loses.` : "";
    byId("why").textContent = result.why + loser;
  }

  /** What the marks on a falling tower mean. */
  showCollapseKey(collapse) {
    const entry = (mark, text) => element("li", { className: mark }, text);
    const block = collapse?.position && entry("chosen-key", `Last touched: ${collapse.position}`);
    const layer = collapse?.layer && entry("failed-key", `Gave way: layer ${collapse.layer}`);
    byId("collapse-key").replaceChildren(...[block, layer].filter(Boolean));
  }

  who(seat) {
    const name = this.names[seat - 1];
    const shared = this.names.indexOf(name) !== this.names.lastIndexOf(name);
    return name && shared ? `${name} (seat\u00a0${seat})` : name;
  }
}

const figure = (text) => element("span", { className: "figure" }, text);

/** A force, as a bar and in figures. */
function gauge(label, newtons) {
  const bar = element("div");
  bar.style.width = `${Math.max(3, (100 * newtons) / (newtons + GAUGE_HALF_N))}%`;
  const figures = element("span", { className: "soft" }, label, figure(` ${newtons.toFixed(2)} N`));
  return element("div", { className: "gauge" }, figures, element("div", {}, bar));
}
