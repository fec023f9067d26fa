// The dialog in which the players of the next game are chosen.
import { byId, element } from "stacko/dom";

/** The browser's own `maxLength` would cut a joined emoji in half. */
function shorten(input, most) {
  const extra = [...new Intl.Segmenter().segment(input.value)][most];
  if (extra) input.value = input.value.slice(0, extra.index);
  return input.value;
}

export class Setup {
  #seats = [];

  constructor({ players, hands, skills, limits }, onStart) {
    Object.assign(this, { players, hands, skills, limits });
    byId("add-seat").onclick = () => this.#change([...this.#seats, { player: "human", hand: "", name: "" }]);
    byId("close-setup").onclick = () => byId("setup").close();
    byId("setup").onsubmit = () => onStart(this.#seats);
  }

  open(view) {
    const playing = view.moves && !view.result;
    byId("setup-note").textContent = playing ? "This ends the game that is being played." : "";
    this.#show(view.seats.map(({ player, hand, name }) => ({ player, hand, name })));
    byId("setup").showModal();
  }

  #show(seats) {
    this.#seats = seats;
    byId("setup-seats").replaceChildren(...seats.map((seat, index) => this.#seat(seat, index + 1)));
    byId("add-seat").disabled = seats.length >= this.limits.most;
  }

  /** The button that was pressed may be gone or grey, so the keyboard goes to the last seat. */
  #change(seats) {
    this.#show(seats);
    byId("setup-seats").lastChild.querySelector("select").focus();
  }

  #hand(seat, number) {
    const options = this.hands.map(([value, words]) => element("option", { value, selected: value === seat.hand }, words));
    return element("select", { ariaLabel: `Hand of seat ${number}`, onchange: ({ target }) => (seat.hand = target.value) }, ...options);
  }

  #seat(seat, number) {
    const options = this.players.map((value) => {
      const selected = value.toLowerCase() === seat.player.toLowerCase();
      return element("option", { value, selected }, value === "human" ? "A person" : `${this.skills[value.toLowerCase()].level} (computer)`);
    });
    const onchange = (event) => (seat.player = event.target.value);
    return element(
      "li",
      {},
      element("span", { className: "number" }, number),
      element(
        "span",
        { className: "fields" },
        element("select", { ariaLabel: `Seat ${number}`, onchange }, ...options),
        element("input", {
          type: "text",
          value: seat.name,
          placeholder: "Name",
          ariaLabel: `Name of seat ${number}`,
          oninput: ({ target }) => (seat.name = shorten(target, this.limits.name)),
        }),
        ...(this.hands.length ? [this.#hand(seat, number)] : []),
      ),
      element(
        "button",
        {
          type: "button",
          ariaLabel: `Remove seat ${number}`,
          disabled: this.#seats.length <= this.limits.fewest,
          onclick: () => this.#change(this.#seats.filter((other) => other !== seat)),
        },
        "×",
      ),
    );
  }
}
