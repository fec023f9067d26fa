// The controls of the person whose turn it is. The server judges every move.
import { byId, element } from "stacko/dom";

const GAUGE_HALF_N = 0.06; // the resistance that fills half of the gauge
const STYLES = {
  "": "As suits the block",
  push: "Push it out smoothly",
  tap: "Tap it out",
  slide: "Slide it sideways",
  swing: "Swing it out",
};

const button = (label, onclick, properties = {}) =>
  element("button", { onclick, ...properties }, ...[label].flat());
const row = (className, ...children) => element("div", { className: `row ${className}` }, ...children);
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const feelName = (felt) => (felt.loose ? "loose" : "tight");

export class Turn {
  chosenRow = null;
  #view = null;
  #manners = new Map(); // by game and seat, so that nobody inherits another's hidden choices
  #manner = null;

  /** `send(action, details)` asks the server; `onChoose()` hears that the chosen block changed. */
  constructor(panel, send, onChoose) {
    Object.assign(this, { panel, send, onChoose });
  }

  /** With null, there is nothing to press. */
  show(view) {
    if (view) {
      const { turn } = view;
      const key = `${view.game} ${turn?.seat} ${turn?.phase} ${view.table.blocks_moved}`;
      if (key !== this.key) this.chosenRow = null;
      this.key = key;
      const person = `${view.game} ${turn?.seat}`;
      this.#manner = this.#manners.get(person) ?? { twoHands: false, gently: false, style: "", open: false };
      this.#manners.set(person, this.#manner);
    }
    this.#view = view;
    const focused = document.activeElement?.closest("#turn [id]")?.id;
    if (focused) this.focused = focused;
    byId("turn").inert = !view;
    if (!view) return;
    const { scrollLeft, scrollTop } = byId("choices") ?? {};
    byId("turn").replaceChildren(...this.#parts(view).filter(Boolean));
    byId("choices")?.scrollTo(scrollLeft, scrollTop);
    if (document.activeElement === document.body) byId(this.focused)?.focus({ preventScroll: true });
  }

  clear() {
    byId("turn").replaceChildren();
  }

  choose(blockRow) {
    this.chosenRow = blockRow;
    this.show(this.#view);
    this.onChoose();
  }

  /** Such as "R3 at 4b · loose". */
  describe(block) {
    const { felt } = block;
    const feel = felt && element("span", { className: feelName(felt) }, ` · ${feelName(felt)}`);
    return [this.panel.block(this.#view.set.tokens[block.row]), ` at ${block.position}`, feel ?? ""];
  }

  #parts(view) {
    if (view.callers.length) return this.#call(view);
    const { turn } = view;
    if (!turn) return [];
    const name = this.panel.who(turn.seat);
    const heading = (text) => element("h2", {}, `${name}, ${text}`);
    if (turn.phase === "colour") {
      return [heading("name a colour"), this.#colours((colour) => `colour ${colour}`)];
    }
    if (turn.phase === "place") return [heading("place it on top"), ...this.#place(turn)];
    const owed = turn.owed > 1 ? `pull ${turn.owed} blocks` : "pull a block";
    return [heading(owed), ...this.#pull(turn)];
  }

  #pull(turn) {
    const chosen = turn.blocks.find((block) => block.row === this.chosenRow);
    const choices = turn.blocks.filter((block) => block.pullable).map((block) => this.#choice(block));
    const spent = { disabled: !turn.free_moves_left };
    return [
      element("p", {}, ...this.panel.words(`${capitalised(turn.demand)}.`)),
      element("div", { id: "choices", className: "choices" }, ...choices),
      this.#chosen(chosen, spent),
      this.#tick("twoHands", "Use both hands (a foul!)"),
      this.#more(spent),
    ];
  }

  #choice(block) {
    const { felt, position } = block;
    const mark = felt && element("span", { className: feelName(felt) }, felt.loose ? " ○" : " ●");
    const label = [this.panel.block(this.#view.set.tokens[block.row]), ` ${position}`, mark];
    return button(label, () => this.choose(block.row), {
      id: `choose-${position}`,
      title: felt ? `It felt ${feelName(felt)}` : "",
      ariaPressed: String(block.row === this.chosenRow),
    });
  }

  #chosen(block, spent) {
    const idle = { disabled: !block };
    const { style, gently } = this.#manner;
    const probe = () => this.#touch(`probe ${block.position}`);
    const pull = () => this.#touch(`pull ${block.position}`, { style: style || null, gently });
    const prompt = element("p", { className: "soft" }, "Click a bright block, here or in the tower.");
    return element(
      "div",
      { className: "chosen" },
      block ? element("p", { id: "chosen" }, ...this.describe(block)) : prompt,
      block?.felt && gauge(block.felt),
      row(
        "wide",
        button("Probe", probe, { id: "probe", disabled: idle.disabled || spent.disabled }),
        button("Pull", pull, { id: "pull", className: "primary", ...idle }),
      ),
    );
  }

  #more(spent) {
    const options = Object.entries(STYLES).map(([value, text]) =>
      element("option", { value, selected: value === this.#manner.style }, text),
    );
    const onchange = (event) => {
      this.#manner.style = event.target.value;
      this.show(this.#view);
    };
    const ontoggle = (event) => (this.#manner.open = event.target.open);
    return element(
      "div",
      { className: "chosen" },
      row(
        "wide",
        button("Straighten", () => this.#touch("straighten"), { id: "straighten", ...spent }),
        button("Switch hands", () => this.send("move", { move: "switch" }), { id: "switch", ...spent }),
      ),
      element(
        "details",
        { className: "soft", open: this.#manner.open, ontoggle },
        element("summary", {}, "How to pull"),
        element("select", { id: "style", ariaLabel: "How to pull", onchange }, ...options),
        this.#tick("gently", "Gently: give up if the tower follows"),
      ),
    );
  }

  #tick(name, text) {
    const onchange = (event) => {
      this.#manner[name] = event.target.checked;
      this.show(this.#view);
    };
    const box = element("input", { id: name, type: "checkbox", checked: this.#manner[name], onchange });
    return element("label", { className: "soft" }, box, text);
  }

  /** A foul is never carried over to the next move. */
  #touch(move, details = {}) {
    const { twoHands } = this.#manner;
    this.#manner.twoHands = false;
    this.send("move", { move: twoHands ? `${move} two-handed` : move, ...details });
  }

  #place(turn) {
    const slots = turn.slots.map(({ slot }) => {
      const place = () => this.send("move", { move: `place ${slot}` });
      const label = slot === "b" ? "b, middle" : `${slot}, side`;
      return button(label, place, { id: `place-${slot}`, className: "primary" });
    });
    const advice = ["Click a pink slot for ", this.panel.block(turn.in_hand), ", or choose here."];
    return [element("p", {}, ...advice), row("wide", ...slots)];
  }

  #call(view) {
    const offender = this.panel.who(view.table.to_move);
    return [
      element("h2", {}, `${offender} used both hands!`),
      ...view.callers.flatMap((seat) => [
        element("p", {}, `${this.panel.who(seat)}: to shout UNO, choose the colour of two penalty blocks.`),
        this.#colours((colour) => `uno ${seat} ${colour}`),
      ]),
      button("Let it pass", () => this.send("pass"), { id: "pass" }),
    ];
  }

  #colours(moveOf) {
    const buttons = Object.keys(this.panel.looks.colours).map((colour) => {
      const move = moveOf(colour);
      const id = move.replaceAll(" ", "-");
      return button(this.panel.colour(colour), () => this.send("move", { move }), { id });
    });
    return row("wide colours", ...buttons);
  }
}

function gauge(felt) {
  const bar = element("div");
  bar.style.width = `${Math.max(3, (100 * felt.resistance_n) / (felt.resistance_n + GAUGE_HALF_N))}%`;
  const when = felt.age ? `, ${felt.age} block${felt.age > 1 ? "s" : ""} ago` : "";
  return element(
    "div",
    { id: "feel", className: feelName(felt) },
    element("div", { className: "gauge" }, bar),
    element("span", { className: "soft" }, `Resistance ${felt.resistance_n.toFixed(2)} N${when}`),
  );
}
