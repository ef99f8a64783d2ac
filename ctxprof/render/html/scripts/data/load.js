// Turns what Python packed into linked objects. It knows nothing of the view or the document.
//
// Costs are microdollars, or null if unknown; times are milliseconds; turns and threads count from 0.
// A sample is a block, money or time that no block bears, or a summed row of a merged or differential page.
// Its `frames` are where it stands in each of the `stacks`.

import { sumOf } from "../units.js";
import { unpackColumns, unpackNumbers, unpackTable } from "./unpack.js";

const NO_SESSION = {
  firstView: { by: "segment", weight: "tokens", waiting: false },
  priceBasis: "API list price",
  hedges: {},
  texts: {},
  threads: [],
  prompts: [],
  picks: [],
  quotes: [],
  events: [],
  rankings: [],
  advice: [],
  audit: [],
};

/** All that the page knows. `load` replaces it whole. */
export let data;

export function load(packed) {
  const table = (columns) => unpackTable(columns, packed.strings);
  const rootName = packed.kind === "session" ? "whole session" : "all";
  const stacks = {};
  for (const [by, columns] of Object.entries(packed.stacks)) stacks[by] = linkFrames(table(columns), by, rootName);
  const parts = packed.kind === "session" ? linkSession(packed, stacks, table) : linkSums(packed, stacks);
  data = { ...NO_SESSION, ...packed, ...parts, stacks, byId: new Map() };
  for (const item of [...Object.values(stacks).flat(), ...data.samples.filter(isBlock)]) data.byId.set(item.id, item);
}

function linkFrames(rows, by, rootName) {
  const frames = [{ id: `${by[0]}0`, by, kind: "root", name: rootName, parent: null, segment: null }];
  for (const { parent: parentIndex, kind, name } of rows) {
    const parent = frames[parentIndex];
    const frame = { id: `${by[0]}${frames.length}`, by, kind, name, parent, segment: parent.segment };
    if (kind === "segment") Object.assign(frame, { name: name.replace("_", " "), segment: name });
    frames.push(frame);
  }
  return frames;
}

/** Each stack has samples of its own, and all add up to the same. A frame may have a `link`, `hedges` and `verdicts`. */
function linkSums(packed, stacks) {
  const samplesBy = {};
  for (const [by, frames] of Object.entries(stacks)) {
    for (const frame of frames) Object.assign(frame, packed.marks[frame.id]);
    samplesBy[by] = packed.leaves[by].map(([number, ...figures]) => {
      const side = (offset) => ({ tokens: figures[offset], waste: figures[offset + 1], cost: figures[offset + 2] });
      const frame = frames[number];
      const hedges = frame.hedges ?? frame.parent?.hedges ?? packed.hedges;
      return { frames: { [by]: frame }, segment: frame.segment, hedges, before: side(0), ...side(3), moved: side(6) };
    });
  }
  return { samplesBy, samples: samplesBy[packed.firstView.by] };
}

function linkSession(packed, stacks, table) {
  const known = (cost) => (cost < 0 ? null : cost);
  const threads = packed.threads.map((thread, index) => ({ ...thread, index, turns: [], blocks: [] }));
  const prompts = table(packed.prompts);
  for (const prompt of prompts) {
    const { index, thread, cost, laterCost } = prompt;
    Object.assign(prompt, {
      number: index + 1,
      thread: threads[thread],
      cost: known(cost),
      laterCost: known(laterCost),
    });
  }
  for (const turn of table(packed.turns)) {
    const thread = threads[turn.thread];
    const links = { thread, index: thread.turns.length, prompt: prompts[turn.prompt - 1] };
    thread.turns.push(Object.assign(turn, links, { cost: known(turn.cost) }));
  }
  const samples = linkSamples(packed, stacks, threads, prompts);
  for (const block of samples.filter(isBlock)) block.thread.blocks.push(block);
  for (const item of table(packed.waste)) {
    const [block, spans] = [samples[item.sample], packed.wasteSpans[item.index]];
    const carried = sumOf(spans, ([start, end, tokens]) => tokens * (end - start));
    block.waste += carried;
    block.wasteItems.push({ ...item, block, spans, carried, other: samples[item.other] });
  }
  const picks = packed.picks.map((pick, index) => {
    const threadNumbers = unpackNumbers(pick.threads);
    const turns = unpackNumbers(pick.turns).map((turn, row) => threads[threadNumbers[row]].turns[turn]);
    return {
      number: index + 1,
      title: pick.title,
      turns,
      samples: unpackNumbers(pick.samples).map((row) => samples[row]),
    };
  });
  return { threads, prompts, samples, picks };
}

/** Each is one literal: objects that gain so many fields one by one are several times slower to read. */
function linkSamples(packed, stacks, threads, prompts) {
  const [columns, places] = [packed.samples, packed.sampleFrames].map((one) => unpackColumns(one, packed.strings));
  return columns.size.map((size, row) => {
    const [stem, start, end, flags] = [columns.refStem[row], columns.start[row], columns.end[row], columns.flags[row]];
    const frames = {};
    for (const by in stacks) frames[by] = stacks[by][places[by][row]];
    return {
      id: stem && stem + columns.refNumber[row],
      frames,
      segment: frames.segment.segment,
      thread: threads[columns.thread[row]],
      prompt: prompts[columns.prompt[row] - 1] ?? null,
      size,
      start,
      end,
      firstTurn: columns.firstTurn[row],
      cause: columns.cause[row],
      tokens: size * (end - start), // carried
      cost: columns.cost[row],
      time: columns.time[row],
      waste: 0,
      wasteItems: [],
      file: columns.file[row],
      line: columns.line[row],
      place: columns.place[row],
      isWritten: Boolean(flags & 1),
      inPrefix: Boolean(flags & 2),
      sizeGuessed: Boolean(flags & 4),
      endGuessed: Boolean(flags & 8),
      isWaiting: Boolean(flags & 16),
    };
  });
}

export function isBlock(item) {
  return Boolean(item?.frames && item.id);
}
