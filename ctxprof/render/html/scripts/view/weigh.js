// What each sample counts for in a view.
//
// A row has its `sample`; its `tokens`, `waste`, `cost` and `time` in the view; the `value` that sets its width; and in
// a comparison the `change` of that figure.

import { data, isBlock } from "../data/load.js";
import { isInWindow } from "../data/queries.js";
import { sumOf } from "../units.js";

export function weigh({ ofTurn, thread, turn, part, by, weight, waiting }) {
  if (ofTurn) return thread.blocks.filter((block) => isInWindow(block, turn)).map((block) => rowInTurn(block, turn));
  const samples = (part?.samples ?? data.samplesBy?.[by] ?? data.samples).filter(
    (sample) => waiting || !sample.isWaiting,
  );
  const rows = part?.holds ? rowsInTurns(samples, part.holds) : samples.map(wholeRow);
  for (const row of rows) {
    row.value = (row.sample.moved && data.kind === "diff" ? row.sample.moved : row)[weight];
    row.change = data.kind === "diff" ? row[weight] - row.sample.before[weight] : 0;
  }
  return rows;
}

export function wholeRow(sample) {
  const { tokens, waste, cost, time } = sample;
  return { sample, tokens, waste, cost, time, value: 0, change: 0 };
}

function wasteOf(block, turnsBetween) {
  return sumOf(block.wasteItems, ({ spans }) =>
    sumOf(spans, ([start, end, tokens]) => tokens * turnsBetween(start, end)),
  );
}

function rowInTurn(sample, turn) {
  const waste = wasteOf(sample, (start, end) => start <= turn && turn < end);
  return { sample, tokens: sample.size, waste, cost: 0, time: 0, value: sample.size, change: 0 };
}

/** Tokens and waste are exact. So is the sum of the costs, which ../../../../cost/token_rates.py shares out. */
function rowsInTurns(samples, holds) {
  const tallies = data.threads.map((thread) => tally(thread, holds));
  const rows = samples.map((sample) => {
    const { held, count, rate, byPrompt } = tallies[sample.thread.index];
    const { size, start, end, firstTurn, cause } = sample;
    const turnsBetween = (from, to) => count[to] - count[from];
    const newRate = start < end ? (held[start]?.newRate ?? 0) : 0;
    const writtenRate = sample.isWritten ? (held[firstTurn]?.writtenRate ?? 0) : 0;
    // Time that no block bears is known only for a whole prompt.
    const shareOfTime = isBlock(sample) ? Boolean(held[cause]) : (byPrompt.get(sample.prompt) ?? 0);
    return {
      sample,
      tokens: size * turnsBetween(start, end),
      waste: wasteOf(sample, turnsBetween),
      cost: (size * (rate[end] - rate[start] + newRate + writtenRate)) / 1e6,
      time: sample.time * shareOfTime,
      value: 0,
      change: 0,
    };
  });
  return rows.filter(({ tokens, cost, time }) => tokens || cost || time);
}

/** The `held` turns by index, running sums of their `count` and `rate`, and their share of each prompt's turns. */
function tally({ turns }, holds) {
  const held = turns.map((turn) => (holds(turn) ? turn : null));
  const [count, rate] = [[0], [0]];
  held.forEach((turn, index) => {
    count.push(count[index] + Boolean(turn));
    rate.push(rate[index] + (turn?.heldRate ?? 0));
  });
  const groups = [...Map.groupBy(turns, (turn) => turn.prompt)];
  const byPrompt = new Map(groups.map(([prompt, own]) => [prompt, own.filter(holds).length / own.length]));
  return { held, count, rate, byPrompt };
}
