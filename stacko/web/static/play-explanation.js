// The answer to "why was it lost?", which the server takes a while to find.
import { byId, element } from "stacko/dom";

let shown = null;

export function showExplanation({ game, result, explanation }, panel) {
  const now = JSON.stringify([game, Boolean(result), explanation]);
  if (now === shown) return;
  const asked = shown && document.activeElement === byId("explain");
  shown = now;
  byId("explain").hidden = !result?.collapse || Boolean(explanation);
  byId("explanation").replaceChildren(...(explanation ? parts(explanation, panel) : []));
  if (asked) byId("explanation").focus();
  if (explanation?.summary) byId("explanation").firstChild.scrollIntoView({ block: "start" });
}

function parts({ done, summary, figures, error }, panel) {
  if (error) return [element("p", {}, `There is no answer: ${error}`)];
  if (!summary) {
    const words = "Trying the last move again, and the others that were open…";
    return [element("label", { className: "soft" }, words, element("progress", { value: done }))];
  }
  const paragraph = (text) => element("p", {}, ...panel.words(text));
  const [cause, ...rest] = summary;
  const more = "The margin is how far the weight is from the edge of its support. For more, save the game and run stacko explain on it.";
  return [
    element("h3", {}, cause),
    ...rest.map(paragraph),
    element("details", { className: "soft" }, element("summary", {}, "The figures behind this"), ...[...figures, more].map(paragraph)),
  ];
}
