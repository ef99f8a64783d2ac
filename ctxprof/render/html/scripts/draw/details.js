// Everything that is known of the selected frame.

import { data, isBlock } from "../data/load.js";
import { lineage, promptName } from "../data/queries.js";
import { formatShare, formatTokens, largestOf, plural } from "../units.js";
import { linkToBlock } from "../view/address.js";
import { total } from "../view/tree.js";
import { wholeRow } from "../view/weigh.js";
import { anchor } from "./anchors.js";
import { element, fill, make, swatch } from "./dom.js";
import { carriedFacts, comparedFacts, fact, promptFacts, sizeFact, spanFact, wasteKind, windowFacts } from "./facts.js";
import { segmentOf, verdictOf } from "./flame.js";
import { SEGMENTS } from "./legend.js";
import { entryCard } from "./lists.js";
import { blockText, commandFor, revealMarked, source } from "./source.js";

export function drawDetails(scene) {
  const { view, selected, top } = scene;
  const chosen = data.byId.get(view.frame);
  // A block that this view lacks, such as one that has left the window, still has its details.
  fill("details", isBlock(chosen) && !selected ? absentBlock(chosen, scene) : nodeDetails(selected ?? top, scene));
  revealMarked(element("details"));
}

function absentBlock(block, { view }) {
  const isReply = block.thread === view.thread && block.isWritten && block.firstTurn === view.turn;
  const where = isReply ? ["output", "written by the model"] : ["absent", "not in this window"];
  const facts = [view.ofTurn && fact(`In turn ${view.turn + 1}`, ...where), sizeFact([block]), spanFact([block])];
  return [
    heading(lineage(block.frames.segment), block.segment),
    make("dl", facts, carriedFacts([wholeRow(block)], {})),
    ...aboutBlocks([wholeRow(block)], view),
  ];
}

function nodeDetails(node, { view, tree }) {
  const isRoot = node === tree.root;
  const segment = segmentOf(node);
  const prompt = isRoot && !view.ofTurn ? view.part?.prompt : node.prompt;
  const line = node.block && !node.frame ? lineage(node.block.frames[view.by]) : lineage(node);
  const title = isRoot
    ? rootHeading(prompt ? promptName(prompt) : node.name)
    : heading(line, node.prompt ? "prompt" : segment);
  const explanation = (segment === "unlogged" || node.frame?.kind === "segment") && SEGMENTS[segment];
  const lead = [title, explanation && make("p.explanation", explanation)];
  if (data.kind === "diff") return [...lead, make("dl", comparedFacts(node.rows, verdictOf(node, view)))];
  if (data.kind === "merged") return [...lead, make("dl", carriedFacts(node.rows, view)), wayToSession(node)];
  if (isRoot && view.ofTurn) return [title, make("dl", windowFacts(view))];

  // One turn's view tells of its blocks' whole lives too.
  const rows = view.ofTurn ? node.rows.map(({ sample }) => wholeRow(sample)) : node.rows;
  const blocks = rows.map(({ sample }) => sample).filter(isBlock);
  const share = `${formatShare(node.value, tree.root.value)} of the window`;
  const facts = [
    view.ofTurn && fact(`In turn ${view.turn + 1}`, formatTokens(node.value), share),
    ...(blocks.length && !prompt && (!isRoot || view.part?.samples) ? [sizeFact(blocks), spanFact(blocks)] : []),
    ...carriedFacts(rows, view, isRoot),
  ];
  if (prompt) return [title, ...promptDetails(prompt, facts, isRoot)];
  return [
    ...lead,
    make("dl", facts),
    ...(isRoot
      ? []
      : aboutBlocks(
          rows.filter(({ sample }) => isBlock(sample)),
          view,
        )),
  ];
}

function wayToSession({ frame }) {
  if (!frame?.link) return null;
  return frame.link.href ? make("p", anchor(frame.link, "Open the session")) : commandFor(frame.link);
}

function promptDetails(prompt, facts, isNarrowedToIt) {
  const link = {
    thread: prompt.thread.index,
    turn: prompt.start,
    prompt: prompt.number,
    weight: data.priced ? "cost" : "tokens",
  };
  if (isNarrowedToIt) {
    const meaning =
      "The chart holds all that its requests sent and wrote, with what earlier prompts left in the window.";
    return [make("dl", promptFacts(prompt), facts), make("p.explanation", meaning)];
  }
  const meaning =
    "Its frame holds what it brought in, wherever that was carried, without the earlier context that it sent. ";
  return [
    make("dl", promptFacts(prompt)),
    make("p.explanation", meaning, anchor(link, "Show its requests")),
    make("dl", facts),
  ];
}

function rootHeading(name) {
  return make("h3", make("span", name), make("span.hint", "Click a frame to zoom in and see its details"));
}

/** `line` is the frames or nodes from the root down. */
function heading(line, segment) {
  const names = line.slice(1).map(({ name }) => name);
  const path = names.slice(0, -1).filter((name, index) => !names[index + 1].startsWith(name));
  return make(
    "h3",
    swatch(segment),
    make("span", path.length && make("span.path", `${path.join(" › ")} › `), names.at(-1)),
  );
}

function aboutBlocks(rows, view) {
  if (!rows.length) return [];
  const { sample: largest } = largestOf(rows, (row) => row[view.ofTurn ? "tokens" : view.weight]);
  const isOne = rows.length === 1;
  const entries = isOne ? data.audit.flatMap((group) => group.entries) : [];
  return [
    ...wasteReasons(rows, view),
    ...entries.filter((entry) => entry.link.frame === largest.id).map((entry) => entryCard(entry)),
    largest.segment !== "unlogged" && source(largest, isOne, view),
    (isOne || data.version) && blockText(largest, view),
  ];
}

/** A line for each rule, with the reason of its largest case. */
function wasteReasons(rows, view) {
  const items = rows.flatMap(({ sample, waste }) => (waste ? sample.wasteItems : []));
  const inAll = view.part?.holds && !view.ofTurn ? " over the whole session" : "";
  return [...Map.groupBy(items, (item) => item.rule)].map(([rule, cases]) => {
    const largest = largestOf(cases, (item) => item.carried);
    const [[since]] = largest.spans;
    const extent = cases.length > 1 ? `in ${plural(cases.length, "block")}. The largest:` : `from turn ${since + 1}.`;
    const link =
      rows.length > 1 ? linkToBlock(largest.block, since) : largest.other && linkToBlock(largest.other, view.turn);
    return make(
      "p.reason",
      swatch("waste"),
      make("b", `${rule} (${wasteKind(largest)})`),
      ` ${formatTokens(total(cases, "carried"))} carried${inAll} ${extent} ${largest.reason} `,
      link && anchor(link, rows.length > 1 ? "Go to it" : "Go to the other block"),
    );
  });
}
