// The controls of the person whose turn it is. The server judges every move.
import { byId, element } from "stacko/dom";
import { gauge } from "stacko/panel";
import { GOAL } from "stacko/play-help";
import { recall, remember } from "stacko/play-storage";

const SPEEDS = { "": "Auto speed", slow: "Slow", steady: "Steady", fast: "Fast" };
const STYLES = { "": "As suits the block", push: "Push", tap: "Tap", slide: "Slide sideways", swing: "Swing out" };
const USUAL_CHOICES = { speed: "", style: "", gently: false };
const FEW_FREE_MOVES = 3;

const button = (text, onclick, properties = {}) => element("button", { onclick, ...properties }, ...[text].flat());
const row = (className, ...children) => element("div", { className: `row ${className}` }, ...children);
const label = (...children) => element("label", { className: "soft" }, ...children);
const heading = (text) => element("h2", { tabIndex: -1 }, text);
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
const feelName = (felt) => (felt.loose ? "loose" : "tight");

export class Turn {
  chosenRow = null;
  #view = null;
  #task = null;
  #focused = null; // the id of the control that last had the keyboard
  #twoHands = false;
  #choices = new Map(); // of how to pull, by person, so that nobody inherits another's
  #person = null;

  /** `send(action, details)` asks the server; `onChoose()` hears that the chosen block changed. */
  constructor(panel, send, onChoose) {
    Object.assign(this, { panel, send, onChoose });
  }

  /** With null, there is nothing to press. */
  show(view) {
    this.#view = view;
    if (document.activeElement?.closest("#turn, #call, #result")) this.#focused = document.activeElement.id;
    byId("turn").inert = byId("call").inert = !view;
    if (!view) return;
    this.#follow(view);
    const { scrollLeft, scrollTop } = byId("choices") ?? {};
    byId("turn").replaceChildren(...this.#parts(view).filter(Boolean));
    byId("call").replaceChildren(...(view.callers.length ? this.#call(view) : []));
    byId("choices")?.scrollTo(scrollLeft, scrollTop);
    this.#restoreFocus();
  }

  choose(blockRow) {
    this.chosenRow = blockRow;
    this.show(this.#view);
    this.onChoose();
  }

  /** Such as "R3 at 4b · loose". */
  describe(block) {
    const { felt, objection } = block;
    const state = objection ? "barred" : felt && feelName(felt);
    const words = state && element("span", { className: state }, ` · ${objection ? "not allowed" : state}`);
    return [this.panel.block(this.#view.set.tokens[block.row]), ` at ${block.position}`, words ?? ""];
  }

  #follow({ game, turn, table, seats, callers }) {
    const task = `${game} ${turn?.seat} ${turn?.phase} ${table.blocks_moved} ${callers}`;
    if (task !== this.#task) {
      this.chosenRow = null;
      this.#twoHands = false;
      if (this.#focused) this.#focused = "";
    }
    this.#task = task;
    if (!turn) return;
    this.#person = `how ${turn.seat} ${seats[turn.seat - 1].name} pulls`;
    if (!this.#choices.has(this.#person)) this.#choices.set(this.#person, { ...USUAL_CHOICES, ...recall(this.#person) });
  }

  /** A new task takes the keyboard to its heading, where a second Enter does nothing. */
  #restoreFocus() {
    if (this.#focused === null || document.activeElement !== document.body) return;
    const same = this.#focused && byId(this.#focused);
    const top = document.querySelector("#call h2") ?? document.querySelector("#turn h2") ?? byId("winner");
    (same && !same.disabled ? same : top).focus({ preventScroll: true });
  }

  #parts(view) {
    const { turn, callers, result } = view;
    if (result) return [];
    if (callers.length) return [element("p", { className: "soft" }, "Shout UNO, or let the foul pass, to go on.")];
    if (!turn) {
      return [heading(`${this.panel.who(view.table.to_move)} is playing…`), element("p", { className: "soft" }, GOAL)];
    }
    const task = (text) => heading(`${this.panel.who(turn.seat)}, ${text}`);
    if (turn.phase === "colour") {
      const reason = element("p", {}, "You placed a Wild, so you choose the colour of the next block.");
      return [task("name a colour"), reason, this.#colours((colour) => `colour ${colour}`)];
    }
    if (turn.phase === "place") return [task("place it on top"), ...this.#place(turn)];
    return [task(turn.owed > 1 ? `pull ${turn.owed} blocks` : "pull a block"), ...this.#pull(turn)];
  }

  #pull(turn) {
    const block = turn.blocks.find(({ row }) => row === this.chosenRow);
    const choices = turn.blocks.filter(({ objection }) => !objection).map((one) => this.#choice(one));
    const spent = !turn.free_moves_left;
    const { simulated } = this.#view;
    const { speed, style, gently } = this.#choices.get(this.#person);
    const probe = () => this.#touch(`probe ${block.position}`);
    const pull = () => this.#touch(`pull ${block.position}`, { speed: speed || null, style: style || null, gently });
    const chosen = block ? this.describe(block) : [element("span", { className: "soft" }, "Choose a bright block.")];
    return [
      element("p", {}, ...this.panel.words(sentence(turn.demand))),
      element("div", { id: "choices", className: "choices" }, ...choices),
      element("div", { className: "chosen" }, element("p", { id: "chosen" }, ...chosen), block?.felt && feel(block.felt)),
      row(
        "wide",
        button("Probe", probe, { id: "probe", disabled: spent || !block?.reachable }),
        simulated && menu("pull-speed", "Speed of the pull", SPEEDS, speed, this.#setter("speed")),
        button("Pull", pull, { id: "pull", className: "primary", disabled: !block || Boolean(block.objection) }),
      ),
      this.#advice(turn, block),
      element("p", { className: "soft more" }, "More choices ↓"),
      simulated && label("Way of pulling", menu("style", "Way of pulling", STYLES, style, this.#setter("style"))),
      simulated && tick("gently", "Give up if the tower follows", gently && !spent, this.#setter("gently"), spent),
      tick("twoHands", "Use both hands (a foul!)", this.#twoHands, (on) => (this.#twoHands = on)),
      row(
        "wide",
        button("Straighten", () => this.#touch("straighten"), { id: "straighten", disabled: spent }),
        button("Switch hands", () => this.send("move", { move: "switch" }), { id: "switch", disabled: spent }),
      ),
    ];
  }

  #choice(block) {
    const { felt, position } = block;
    const mark = element("span", { className: `mark ${felt ? feelName(felt) : ""}` }, felt && (felt.loose ? "○" : "●"));
    const text = [this.panel.block(this.#view.set.tokens[block.row]), ` ${position}`, mark];
    return button(text, () => this.choose(block.row), {
      id: `choose-${position}`,
      title: felt ? `It felt ${feelName(felt)}` : "",
      ariaPressed: String(block.row === this.chosenRow),
    });
  }

  /** Why a button is grey, or else what to do next. */
  #advice({ free_moves_left: left }, block) {
    const spent = !left && "You have used up your probes, straightenings and switches. Pull a block to go on.";
    const objection = [block?.objection && sentence(block.objection), spent].filter(Boolean).join(" ");
    const count = left <= FEW_FREE_MOVES ? ` Free moves left: ${left}.` : "";
    const text = objection || hint(block, this.#view.simulated) + count;
    return element("p", { id: "advice", className: objection ? "soft objection" : "soft" }, ...this.panel.words(text));
  }

  #setter(name) {
    return (value) => {
      const choices = Object.assign(this.#choices.get(this.#person), { [name]: value });
      remember(this.#person, choices);
      this.show(this.#view);
    };
  }

  /** A foul is never carried over to the next move. */
  #touch(move, details = {}) {
    const asked = this.#twoHands ? `${move} two-handed` : move;
    this.#twoHands = false;
    this.send("move", { move: asked, ...details });
  }

  #place(turn) {
    const slots = turn.slots.map(({ slot }) => {
      const place = () => this.send("move", { move: `place ${slot}` });
      return button(slot === "b" ? "b, middle" : `${slot}, side`, place, { id: `place-${slot}`, className: "primary" });
    });
    const advice = ["Click a pink slot for ", this.panel.block(turn.in_hand), ", or choose here."];
    const felt = turn.pull_felt && element("p", { className: "soft" }, `It resisted with up to ${turn.pull_felt.resistance_n.toFixed(2)} N.`);
    return [element("p", {}, ...advice), row("wide", ...slots), felt];
  }

  /** It lies over the tower, well away from the button that made the foul. */
  #call(view) {
    return [
      heading(`${this.panel.who(view.table.to_move)} used both hands!`),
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

function hint(block, simulated) {
  if (!block) return "Click one in the tower or in the list. A layer needs its middle block, or both side blocks.";
  if (!block.safe) return "Beware: its layer would keep neither its middle block nor both side blocks.";
  if (!simulated) return "Its layer can stand without it.";
  if (!block.felt) return "Probe feels whether it is loose, and does not use up your turn.";
  return block.felt.loose ? "It felt loose, so it should come out easily." : "It felt tight, and may drag the tower.";
}

function feel(felt) {
  const when = felt.age ? `${felt.age} block${felt.age > 1 ? "s" : ""} ago:` : "Resistance";
  return element("div", { id: "feel", className: feelName(felt) }, gauge(when, felt.resistance_n));
}

function tick(id, text, checked, onChange, disabled = false) {
  const box = element("input", { id, type: "checkbox", checked, disabled, onchange: () => onChange(box.checked) });
  return label(box, text);
}

function menu(id, ariaLabel, texts, chosen, onChange) {
  const options = Object.entries(texts).map(([value, text]) =>
    element("option", { value, selected: value === chosen }, text),
  );
  return element("select", { id, ariaLabel, onchange: (event) => onChange(event.target.value) }, ...options);
}
