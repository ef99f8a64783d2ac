// The blocks or turns behind the figure that was followed, the weightiest first.

import { data, isBlock } from "../data/load.js";
import { eventsOf, sampleName, turnName } from "../data/queries.js";
import { formatCost, FORMATS, formatTokens, plural } from "../units.js";
import { total } from "../view/tree.js";
import { anchor } from "./anchors.js";
import { element, fill, make, nameKeepingItsEnd, shortList, swatch } from "./dom.js";

export function drawPick(view) {
  const pick = view.part?.pick;
  const entry = pick && data.advice.flatMap((group) => group.entries).find(({ link }) => link?.pick === pick.number);
  const lines = !pick ? [] : pick.turns.length ? turnLines(pick) : sourceLines(pick, view.weight, entry?.link.frame);
  element("pick").hidden = !entry && lines.length < 2;
  if (element("pick").hidden) return;
  const count = pick.turns.length ? plural(pick.turns.length, "turn") : plural(pick.samples.length, "block");
  const meaning =
    entry && !pick.turns.length && "; the figures are as they are now, and the change saves a part of them";
  fill(
    "pick",
    make("h3", make("span", entry?.title ?? pick.title), entry && make("span.saving", entry.figure)),
    entry && make("p", entry.body),
    make("p.hint", `Behind it: ${count}`, meaning),
    shortList(lines, 5, `pick ${pick.number}`),
  );
}

/** One for each tool and target, which leads to the first of its blocks. What a title names comes first. */
function sourceLines(pick, weight, namedId) {
  const rank = ([, blocks]) => (blocks[0].id === namedId ? Infinity : total(blocks, weight));
  const sources = [...Map.groupBy(pick.samples.filter(isBlock), sampleName)].sort((a, b) => rank(b) - rank(a));
  return sources.map(([name, blocks]) => () => {
    const [{ thread, segment, start, id }] = blocks;
    const link = { thread: thread.index, turn: start, frame: id, pick: pick.number, weight };
    const copies = blocks.length > 1 && make("small", `×${blocks.length}`);
    return make(
      "li",
      anchor(link, swatch(segment), nameKeepingItsEnd(name), copies),
      make("b", FORMATS[weight](total(blocks, weight))),
    );
  });
}

function turnLines(pick) {
  return pick.turns.map(({ thread, index, input, cacheRead, cost }) => () => {
    const rebuild = eventsOf(thread).find(({ kind, link }) => kind === "rebuild" && link.turn === index);
    const words =
      rebuild?.text ?? `${formatTokens(input - cacheRead)} of ${formatTokens(input)} tokens not read from the cache`;
    const link = anchor(
      { thread: thread.index, turn: index, pick: pick.number },
      make("span", `${turnName(thread, index)}: ${words}`),
    );
    return make("li", link, cost !== null && make("b", formatCost(cost), { title: "The turn’s whole cost" }));
  });
}
