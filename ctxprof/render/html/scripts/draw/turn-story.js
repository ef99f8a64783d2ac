// What came with a turn, what left, what the cache did, and what the model wrote.

import { eventsOf, promptName, sampleName } from "../data/queries.js";
import { formatShare, formatTokens } from "../units.js";
import { go } from "../view/address.js";
import { total } from "../view/tree.js";
import { button, element, fill, make, nameKeepingItsEnd, shortList, swatch } from "./dom.js";

const LINES_AT_FIRST = 4;

export function drawTurnStory(view) {
  const story = element("turn-story");
  story.hidden = !view.ofTurn;
  if (story.hidden) return;
  const { thread, turn } = view;
  const hadFocus = story.contains(document.activeElement);
  const sent = thread.blocks.filter((block) => block.size && block.start < block.end);
  const [came, left] = ["start", "end"].map((edge) =>
    sent.filter((block) => block[edge] === turn).sort((a, b) => b.size - a.size),
  );
  const written = thread.blocks.filter((block) => block.isWritten && block.firstTurn === turn);
  const told = (kind) => eventsOf(thread).filter((event) => event.kind === kind && event.link.turn === turn);
  const notes = (kind) => told(kind).map(({ text }) => make("p", swatch(kind), text));
  fill(
    "turn-story",
    column("came", "Came", came, view, make("p.hint", `In ${promptName(thread.turns[turn].prompt)}`)),
    (left.length || told("compaction").length) &&
      column("left", `Left${howKnown(left)}`, left, view, notes("compaction")),
    column(
      "reply",
      "The model wrote",
      written,
      view,
      !written.length && make("p.hint", "The file holds no reply to this turn"),
    ),
    make("section", { id: "cache" }, make("h3", "Cache"), cacheLines(thread.turns[turn]), notes("rebuild")),
  );
  if (hadFocus) story.querySelector("[aria-pressed=true]")?.focus();
}

function howKnown(blocks) {
  const guessed = blocks.filter((block) => block.endGuessed).length;
  return !guessed ? ", as logged" : guessed === blocks.length ? ", inferred" : ", partly inferred";
}

function column(id, title, blocks, view, note) {
  const line = (block) => () => {
    const label = [
      swatch(block.segment),
      nameKeepingItsEnd(sampleName(block)),
      id === "left" && block.endGuessed && make("small", "inferred"),
    ];
    const choose = button("", label, () => go({ frame: block.id }), {
      ariaPressed: String(block.id === view.frame),
      title: sampleName(block),
    });
    return make("li", choose, make("b", (block.sizeGuessed ? "~" : "") + formatTokens(block.size)));
  };
  const atFirst = Math.max(LINES_AT_FIRST, blocks.findIndex((block) => block.id === view.frame) + 1);
  const header = make("h3", title, blocks.length && make("b", formatTokens(total(blocks, "size"))));
  return make(
    "section",
    { id },
    header,
    shortList(blocks.map(line), atFirst, `${id} ${view.thread.index} ${view.turn}`),
    note,
  );
}

function cacheLines({ reported, input, cacheRead, cacheWrite }) {
  if (!reported) return make("p.hint", "No usage is logged for this turn");
  const parts = [
    ["read from the cache", cacheRead],
    ["written to the cache", cacheWrite],
    ["uncached", input - cacheRead - cacheWrite],
  ];
  const line = ([words, tokens]) =>
    make("li", make("span", words), make("small", formatShare(tokens, input)), make("b", formatTokens(tokens)));
  return make("ul.lines", parts.filter(([, tokens]) => tokens > 0).map(line));
}
