// Keeps the reader's place when new data takes the place of the old. Frames and picks are numbered anew each time.

import { data } from "../data/load.js";
import { lineage } from "../data/queries.js";

/** Call it before the change. What it returns gives the address of the same view after it. */
export function markView() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const finders = {
    zoom: frameFinder(fields.get("zoom")),
    frame: frameFinder(fields.get("frame")),
    pick: pickFinder(data.picks[fields.get("pick") - 1]),
    quote: quoteFinder(data.quotes[fields.get("quote") - 1]),
  };
  return () => {
    for (const [field, find] of Object.entries(finders).filter(([, find]) => find)) {
      const found = find();
      if (found) fields.set(field, found);
      else fields.delete(field);
    }
    return `#${fields}`;
  };
}

/** A folder has a frame only once it holds two things, so those above do not count. A block keeps its id. */
function frameFinder(id) {
  const [own, ...folds] = (id ?? "").split("_");
  const frame = data.byId.get(own);
  if (!frame?.by) return null;
  const pathOf = (one) => {
    const steps = lineage(one).filter((step) => step === one || !["folder", "program"].includes(step.kind));
    return JSON.stringify(steps.map(({ kind, name, link }) => [kind, link?.session ?? name]));
  };
  const path = pathOf(frame);
  return () => {
    const found = data.stacks[frame.by]?.find((other) => other.kind === frame.kind && pathOf(other) === path);
    return found && [found.id, ...folds].join("_");
  };
}

/** A title's figures change as a session grows, and its words do not. */
function pickFinder(pick) {
  const words = ({ title }) => title.replace(/[\d.,]+[kMB]?/g, "");
  const find = (same) => data.picks.find((other) => same(other) === same(pick))?.number;
  return pick && (() => find(({ title }) => title) ?? find(words));
}

function quoteFinder(quote) {
  return quote && (() => data.quotes.indexOf(quote) + 1);
}

/** Likewise for what the address does not hold: which groups are open, and how far the page and the text are scrolled. */
export function markScrolling() {
  const groups = () =>
    [...document.querySelectorAll("details")].map((one) => [one.querySelector("h3")?.textContent, one]);
  const wereOpen = new Map(groups().map(([title, { open }]) => [title, open]));
  const [page, text] = [scrollY, document.querySelector("#details pre")?.scrollTop];
  return () => {
    for (const [title, group] of groups()) group.open = wereOpen.get(title) ?? group.open;
    if (text) document.querySelector("#details pre")?.scrollTo(0, text);
    scrollTo(0, page);
  };
}
