// The view lives in the URL's fragment, so that Back and a pasted link work. Turns and threads count from 1 there.

import { data } from "../data/load.js";
import { largestOf } from "../units.js";
import { partOf } from "./parts.js";

const FIRST_SPLIT = "model"; // of the chart over time

/** The fields that decide which tree is drawn, and which of them count in one turn's view and in the whole session's. */
export function treeKey({ ofTurn, thread, turn, inOrder, by, weight, waiting, part }) {
  return JSON.stringify(ofTurn ? [thread.index, turn, inOrder || by] : [by, weight, waiting, part?.address]);
}

export function canWeighBy(weight) {
  return weight === "tokens" || (weight === "cost" && data.priced) || (weight === "time" && Boolean(data.timed));
}

/** Whatever the fragment gets wrong is left as in the first view. */
export function currentView() {
  const given = new URLSearchParams(location.hash.slice(1));
  const numbered = (list, name) => list[given.get(name) - 1];
  const view = {
    ofTurn: false, // one turn's window, or the whole session
    by: Object.hasOwn(data.stacks, given.get("by")) ? given.get("by") : data.firstView.by,
    weight: canWeighBy(given.get("weight")) ? given.get("weight") : data.firstView.weight,
    waiting: given.has("waiting") ? given.get("waiting") === "yes" : data.firstView.waiting,
    inOrder: given.get("order") === "prompt",
    zoom: given.get("zoom"), // left out, it follows the selected frame
    frame: given.get("frame"),
    quote: numbered(data.quotes, "quote") && Number(given.get("quote")),
    query: given.get("search") ?? "",
    split: Object.hasOwn(data.calendar?.splits ?? {}, given.get("split")) ? given.get("split") : FIRST_SPLIT,
  };
  if (data.kind === "session") {
    const named = numbered(data.threads, "thread");
    view.ofTurn = given.get("view") === "turn";
    view.thread = named?.turns.length ? named : data.threads.find((thread) => thread.turns.length);
    view.turn = nearestTurn(view.thread, Number.parseInt(given.get("turn")) - 1);
    view.part = partOf({ prompt: given.get("prompt"), pick: given.get("pick"), turns: given.get("turns") });
  }
  return view;
}

/** With no turn given, the thread's peak. */
function nearestTurn({ turns }, turn) {
  if (Number.isFinite(turn)) return Math.max(0, Math.min(Math.round(turn), turns.length - 1));
  return largestOf(turns, ({ input }) => input).index;
}

export function fragment(view) {
  const fields = {
    view: view.ofTurn ? "turn" : "all",
    thread: view.thread?.index && view.thread.index + 1,
    turn: view.thread && nearestTurn(view.thread, view.turn) + 1,
    ...view.part?.address,
    by: view.by !== data.firstView.by && view.by,
    weight: view.weight !== data.firstView.weight && view.weight,
    waiting: view.waiting !== data.firstView.waiting && (view.waiting ? "yes" : "no"),
    order: view.inOrder && "prompt",
    zoom: view.zoom,
    frame: view.frame,
    quote: view.quote,
    search: view.query,
    split: view.split !== FIRST_SPLIT && view.split,
  };
  return `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;
}

let lastGesture = null;

/** Change the view. Changes in a row with the same `gesture`, such as typing, are one step for Back. */
export function go(changes, gesture = null) {
  const before = currentView();
  const view = { ...before, ...changes };
  if (view.frame !== before.frame) view.quote = changes.quote;
  if (treeKey(view) !== treeKey(before)) {
    // A fold is a run of frames by rank, so in another tree it would be other frames.
    for (const field of ["zoom", "frame"]) view[field] = view[field]?.split("_")[0];
  }
  if (gesture && gesture === lastGesture) location.replace(fragment(view));
  else location.assign(fragment(view));
  lastGesture = gesture;
}

addEventListener("popstate", () => (lastGesture = null));

/** The changes that show what a link of Python's points at. */
export function changesFor(link) {
  const { thread, turn, frame, quote, weight } = link;
  const changes = { frame, quote, zoom: null, query: "" };
  if (thread === undefined) return changes;
  Object.assign(changes, { thread: data.threads[thread], turn, ofTurn: !weight, part: partOf(link) });
  // The whole part stays in sight, however small the selected frame.
  return weight ? { ...changes, weight, zoom: data.stacks[currentView().by][0].id } : changes;
}

/** The link to a block in the nearest turn that held it, or in the turn that wrote it if none did. */
export function linkToBlock(block, near = block.start) {
  const held = Math.max(block.start, Math.min(near, block.end - 1));
  return { thread: block.thread.index, turn: block.end > block.start ? held : block.firstTurn, frame: block.id };
}
