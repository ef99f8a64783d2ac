// The pointer and the controls of the timeline.

import { promptName, segmentSizes } from "../data/queries.js";
import { data } from "../data/load.js";
import { formatCost, formatTokens } from "../units.js";
import { go } from "../view/address.js";
import { partOf, partOfTurns } from "../view/parts.js";
import { attachTooltip, element, make, swatch } from "./dom.js";
import { SEGMENTS } from "./legend.js";
import { drawCursor } from "./timeline.js";

const LEAST_DRAG = 6; // pixels

/** The zoom is written down, so that it does not follow the selection to another frame. */
function showTurn({ view, top }, turn, gesture) {
  go({ ofTurn: true, turn, zoom: view.zoom ?? top.id }, gesture);
}

export function stepTurn(scene, steps) {
  showTurn(scene, scene.view.turn + steps, "turns");
}

/** `shown()` gives the scene that is on the screen. */
export function listenToTimeline(shown) {
  element("thread").onchange = ({ target }) => {
    target.blur(); // the arrow keys are for turns
    go({ ofTurn: true, thread: data.threads[target.value], turn: null, zoom: null, frame: null });
  };
  const goToTyped = ({ target }) => {
    const turn = target.valueAsNumber - 1;
    if (Number.isFinite(turn) && turn !== shown().view.turn) showTurn(shown(), turn);
    drawCursor(shown().view); // what was typed may lead to the turn that is already shown
  };
  // Firefox tells of no change when the text is typed that was typed last.
  element("turn").onchange = element("turn").onblur = goToTyped;
  element("turn").onkeydown = (event) => event.key !== "Enter" || goToTyped(event);
  element("previous-turn").onclick = () => stepTurn(shown(), -1);
  element("next-turn").onclick = () => stepTurn(shown(), 1);

  const turnAt = (event) => turnUnder(event, shown().view.thread);
  listenToDrags(shown, turnAt);
  attachTooltip(element("timeline-overlay"), (event) => describeTurn(turnAt(event)));
  element("prompt-strip").onclick = (event) => {
    const { prompt, index } = turnAt(event);
    const { view } = shown();
    const isChosen = view.part?.prompt === prompt && !view.ofTurn;
    narrow(isChosen ? null : partOf({ prompt: prompt.number }), index);
  };
  attachTooltip(element("prompt-strip"), (event) => describePrompt(turnAt(event).prompt));
}

function narrow(part, turn) {
  go({ part, turn, ofTurn: false, zoom: null, frame: null });
}

/** A click chooses a turn. A drag, or a click with Shift, chooses a range. */
function listenToDrags(shown, turnAt) {
  const overlay = element("timeline-overlay");
  let pressed = null;
  const rangeTo = (event) => {
    const { thread, turn } = shown().view;
    const hasMoved = Math.abs(event.clientX - pressed.clientX) >= LEAST_DRAG;
    const [from, to] = [hasMoved ? turnAt(pressed).index : turn, turnAt(event).index];
    return (hasMoved || event.shiftKey) && from !== to ? partOfTurns(thread, from, to) : null;
  };
  overlay.onpointerdown = (event) => {
    if (event.button) return;
    pressed = { clientX: event.clientX };
    overlay.setPointerCapture(event.pointerId);
  };
  overlay.onpointermove = (event) => {
    const part = pressed && rangeTo(event);
    if (part) drawCursor({ ...shown().view, ofTurn: false, part });
  };
  overlay.onpointercancel = () => {
    pressed = null;
    drawCursor(shown().view);
  };
  overlay.onpointerup = (event) => {
    if (!pressed) return;
    const part = rangeTo(event);
    overlay.onpointercancel();
    if (part) narrow(part, turnAt(event).index);
    else showTurn(shown(), turnAt(event).index);
  };
}

function turnUnder({ clientX }, { turns }) {
  const { left, width } = element("timeline-overlay").getBoundingClientRect();
  return turns[Math.max(0, Math.min(turns.length - 1, Math.floor(((clientX - left) / width) * turns.length)))];
}

function describeTurn({ thread, index, reported, input, output, waste, cost }) {
  const row = (kind, name, tokens) => tokens && make("p.row", swatch(kind), name, make("b", formatTokens(tokens)));
  return [
    make("strong", `Turn ${index + 1}: ${reported ? "" : "~"}${formatTokens(input)} tokens`),
    ...Object.keys(SEGMENTS)
      .reverse()
      .map((segment) => row(segment, segment.replace("_", " "), segmentSizes(thread)[segment]?.[index])),
    row("waste", "of these, waste", waste),
    make("p.hint", `${formatTokens(output)} of output${cost === null ? "" : ` · ${formatCost(cost)}`}`),
  ];
}

function describePrompt(prompt) {
  const { cost, laterCost, limits } = prompt;
  return [
    make("strong", promptName(prompt)),
    cost !== null && make("p", `${data.hedges.cost}${formatCost(cost)} while answered, ${formatCost(laterCost)} later`),
    limits && make("p", limits),
    make("p.hint", "Click to narrow the flamegraph to its requests"),
  ];
}
