// The controls of the person whose turn it is. The server judges every move.
import { byId, element } from "stacko/dom";
import { button, callParts, colourButtons, heading, label, menu, recall, remember, row, tick } from "stacko/play-controls";
import { GOAL } from "stacko/play-words";

const SPEEDS = { "": "Auto speed", slow: "Slow", steady: "Steady", fast: "Fast" };
const STYLES = { "": "As suits the block", push: "Push", tap: "Tap", slide: "Slide sideways", swing: "Swing out" };
const USUAL_CHOICES = { speed: "", style: "", gently: false, back: false, brace: false };
const FEW_FREE_MOVES = 3;

const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
const feelName = (felt) => (felt.loose ? "loose" : "tight");

export class Turn {
  #chosenRow = null;
  #view = null;
  #task = null;
  #focused = null; // the id of the control that last had the keyboard
  #claimsFocus = false;
  #twoHands = false;
  #moreIsOpen = false;
  #choices = new Map(); // of how to pull, by person, so that nobody inherits another's
  #person = null;
  #side = null; // from which the tower was seen when the lists were made

  /** `send(action, details)` asks the server; `onChoose()` hears that the chosen block changed. */
  constructor(panel, stage, send, onChoose) {
    Object.assign(this, { panel, stage, send, onChoose });
  }

  /** The game, if a person may move now. */
  get view() {
    return this.#view?.turn ? this.#view : null;
  }

  get chosen() {
    return this.view?.turn.blocks.find(({ row }) => row === this.#chosenRow);
  }

  /** With null, there is nothing to press. */
  show(view) {
    this.#view = view;
    if (document.activeElement?.closest("#turn, #call, #result")) this.#focused = document.activeElement.id;
    byId("turn").inert = byId("call").inert = !view;
    if (!view) return;
    this.#follow(view);
    this.#side = this.#sideSeen();
    const scrolled = byId("choices")?.scrollTop;
    byId("turn").replaceChildren(...this.#parts(view).filter(Boolean));
    byId("call").replaceChildren(...(view.callers.length ? callParts(view, this.panel, this.send) : []));
    byId("choices")?.scrollTo(0, scrolled);
    this.#restoreFocus();
  }

  /** The lists keep to the order in which the tower is seen. */
  followView() {
    if (this.view && this.#side !== this.#sideSeen()) this.show(this.#view);
  }

  /** What is shown next takes the keyboard, wherever that is. */
  claimFocus() {
    this.#claimsFocus = true;
  }

  choose(blockRow) {
    this.#chosenRow = blockRow;
    this.show(this.#view);
    const list = byId("choices");
    const chip = list.querySelector("[aria-pressed=true]");
    const below = chip && chip.offsetTop + chip.offsetHeight - list.scrollTop > list.clientHeight;
    if (below || chip?.offsetTop < list.scrollTop) list.scrollTop = chip.offsetTop - 2;
    this.onChoose();
  }

  canProbe(block) {
    return Boolean(block?.reachable && this.#view.turn.free_moves_left);
  }

  probe(block) {
    this.#touch(`probe ${block.position}`);
  }

  /** What a `drag` says of the technique takes the place of the person's standing choices. */
  pull(block, drag = {}) {
    const { speed, style, gently, back, brace } = { ...this.#choices.get(this.#person), ...drag };
    const mayGiveUp = gently && this.#view.turn.free_moves_left > 0;
    this.#touch(`pull ${block.position}`, { speed: speed || null, style: style || null, gently: mayGiveUp, back, brace: brace || null });
  }

  place(slot) {
    this.#touch(`place ${slot}`);
  }

  /** Such as "R3 at 4b · loose". */
  describe(block) {
    const { felt, objection } = block;
    const state = objection ? "barred" : felt && feelName(felt);
    const words = state && element("span", { className: state }, ` · ${objection ? "not allowed" : state}`);
    return [this.panel.block(this.#view.set.tokens[block.row]), ` at ${block.position}`, words ?? ""];
  }

  #sideSeen() {
    return [1, 2].map((layer) => this.stage.runsRightwards(layer)).join();
  }

  /** From the top down, and from left to right as the tower is seen. */
  #asSeen(items) {
    const layer = ({ position }) => parseInt(position);
    const rightwards = (one, other) => one.position.localeCompare(other.position) * (this.stage.runsRightwards(layer(one)) ? 1 : -1);
    return [...items].sort((one, other) => layer(other) - layer(one) || rightwards(one, other));
  }

  #follow({ game, turn, table, seats, callers }) {
    const task = `${game} ${turn?.seat} ${turn?.phase} ${table.blocks_moved} ${callers}`;
    if (task !== this.#task) {
      this.#chosenRow = null;
      this.#twoHands = this.#moreIsOpen = false;
      if (this.#focused) this.#focused = "";
    }
    this.#task = task;
    if (!turn) return;
    this.#person = `how ${turn.seat} ${seats[turn.seat - 1].name} pulls`;
    if (!this.#choices.has(this.#person)) this.#choices.set(this.#person, { ...USUAL_CHOICES, ...recall(this.#person) });
  }

  /** A new task takes the keyboard to its heading, where a second Enter does nothing. */
  #restoreFocus() {
    // A control that has just been hidden is still the active one, until the page is next drawn.
    const lost = document.activeElement === document.body || document.activeElement.closest("[hidden]");
    if (!this.#claimsFocus && (this.#focused === null || !lost)) return;
    this.#claimsFocus = false;
    const same = this.#focused && byId(this.#focused);
    const top = document.querySelector("#call h2") ?? document.querySelector("#turn h2") ?? byId("winner");
    (same?.offsetParent && !same.disabled ? same : top).focus({ preventScroll: true });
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
      const colours = colourButtons(this.panel, (colour) => `colour ${colour}`, (move) => this.send("move", { move }));
      return [task("name a colour"), reason, colours];
    }
    if (turn.phase === "place") return [task("place it on top"), ...this.#placing(turn)];
    return [task(turn.owed > 1 ? `pull ${turn.owed} blocks` : "pull a block"), ...this.#pulling(turn)];
  }

  #pulling(turn) {
    const block = this.chosen;
    const choices = this.#asSeen(turn.blocks.filter(({ objection }) => !objection)).map((one) => this.#choice(one));
    const { speed } = this.#choices.get(this.#person);
    const toggleMore = () => {
      this.#moreIsOpen = !this.#moreIsOpen;
      this.show(this.#view);
    };
    return [
      element("p", { id: "demand" }, ...this.panel.words(sentence(turn.demand))),
      element("div", { id: "choices", className: "choices" }, ...choices),
      element("div", { id: "status" }, element("p", { id: "chosen" }, ...(block ? this.describe(block) : [])), this.#advice(turn, block)),
      element(
        "div",
        { id: "actions" },
        row(
          "wide",
          button("Probe", () => this.probe(block), { id: "probe", disabled: !this.canProbe(block) }),
          this.#view.simulated && menu("pull-speed", "Speed of the pull", SPEEDS, speed, this.#setter("speed")),
          button("Pull", () => this.pull(block), { id: "pull", className: "primary", disabled: !block || Boolean(block.objection) }),
          button("More choices", toggleMore, { id: "open-more", ariaExpanded: String(this.#moreIsOpen) }),
        ),
        this.#more(turn),
      ),
    ];
  }

  #more(turn) {
    const spent = !turn.free_moves_left;
    const { simulated } = this.#view;
    const { style, gently, back, brace } = this.#choices.get(this.#person);
    return element(
      "div",
      { id: "more", className: this.#moreIsOpen ? "open" : "" },
      simulated && label("Way of pulling", menu("style", "Way of pulling", STYLES, style, this.#setter("style"))),
      simulated && tick("back", "Towards the other end", back, this.#setter("back")),
      simulated && tick("gently", "Give up if the tower follows", gently && !spent, this.#setter("gently"), spent),
      simulated && tick("brace", "Always rest a finger on the layer above", brace, this.#setter("brace")),
      this.#bothHands(),
      row(
        "wide",
        button("Straighten", () => this.#touch("straighten"), { id: "straighten", disabled: spent }),
        button("Switch hands", () => this.send("move", { move: "switch" }), { id: "switch", disabled: spent }),
      ),
    );
  }

  #bothHands() {
    return tick("twoHands", "Use both hands (a foul!)", this.#twoHands, (on) => (this.#twoHands = on));
  }

  #choice(block) {
    const { felt, position } = block;
    const mark = element("span", { className: `mark ${felt ? feelName(felt) : ""}` }, felt && (felt.loose ? "○" : "●"));
    const text = [this.panel.block(this.#view.set.tokens[block.row]), ` ${position}`, mark];
    return button(text, () => this.choose(block.row), {
      id: `choose-${position}`,
      title: felt ? `It felt ${feelName(felt)}` : "",
      ariaPressed: String(block.row === this.#chosenRow),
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
    this.#twoHands = this.#moreIsOpen = false;
    this.send("move", { move: asked, ...details });
  }

  #placing(turn) {
    const slots = this.#asSeen(turn.slots).map(({ slot, position }) => {
      const left = (slot === "a") === this.stage.runsRightwards(parseInt(position));
      const side = slot === "b" ? "Middle" : left ? "Left" : "Right";
      return button(`${side}, ${slot}`, () => this.place(slot), { id: `place-${slot}`, className: "primary" });
    });
    const advice = ["Drag ", this.panel.block(turn.in_hand), " to a pink slot, or choose here."];
    const felt = turn.pull_felt && (turn.pull_felt.loose ? "It came out easily." : "It took some pulling.");
    return [element("p", {}, ...advice), row("wide", ...slots), this.#bothHands(), felt && element("p", { className: "soft" }, felt)];
  }
}

function hint(block, simulated) {
  if (!block) return "Tap a bright block to feel it, and drag it to pull it out. Or choose one from the list.";
  if (!block.safe) return "Beware: its layer needs its middle block, or both side blocks.";
  if (!simulated) return "Its layer can stand without it.";
  if (!block.felt) return "Probe feels whether it is loose, and does not use up your turn.";
  const { loose, age } = block.felt;
  if (age) return `It felt ${feelName(block.felt)} ${age} block${age > 1 ? "s" : ""} ago, which may have changed.`;
  return loose ? "It should come out easily." : "It may drag the tower along.";
}
