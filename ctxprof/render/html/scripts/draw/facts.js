// Labelled figures for the details.

import { data } from "../data/load.js";
import {
  formatChange,
  formatCost,
  FORMATS,
  formatShare,
  formatTime,
  formatTokens,
  formatTurns,
  largestOf,
  plural,
  sumOf,
} from "../units.js";
import { total } from "../view/tree.js";
import { make, swatch } from "./dom.js";

export function fact(label, value, note) {
  return make("div", make("dt", label), make("dd", value, note && make("small", note)));
}

export function wasteKind(item) {
  return item.redundant ? "redundant" : "over budget";
}

/** What the session lacks may belong to any group of blocks, but not to a single one. */
function hedged(rows, figure) {
  const amount = total(rows, figure);
  const isUnpriced = ({ sample }) => sample.thread?.turns.some((turn) => turn.cost === null);
  const lacksPrice = figure === "cost" && (!data.priced || (rows.length === 1 && isUnpriced(rows[0])));
  const hedge = lacksPrice ? "at least " : hedgeOfRows(rows, figure);
  return figure === "cost" && !amount && hedge ? "unknown" : hedge + FORMATS[figure](amount);
}

function hedgeOfRows(rows, figure) {
  if (data.kind !== "session") return rows.map(({ sample }) => sample.hedges?.[figure]).find(Boolean) ?? "";
  return rows.length > 1 ? (data.hedges[figure] ?? "") : "";
}

/** Of some turns, the cost of all `rows` together is exact, and that of any fewer is shared out. */
export function carriedFacts(rows, { part, ofTurn }, areAll = false) {
  const inTurns = part?.holds && !ofTurn;
  const [whole, name] =
    inTurns && !areAll
      ? [inputOf(part), part.pick ? "the selection" : part.name]
      : [total(data.samples, "tokens"), "all input"];
  const [carried, waste, cost, time] = ["tokens", "waste", "cost", "time"].map((figure) => total(rows, figure));
  return [
    carried && fact("Carried", hedged(rows, "tokens"), `${formatShare(carried, whole)} of ${name}`),
    waste && fact("Waste", hedged(rows, "waste"), wasteKinds(rows)),
    data.priced &&
      (cost || carried) &&
      !(areAll && part?.prompt) &&
      fact("Cost", hedged(rows, "cost"), data.priceBasis + (inTurns && !areAll ? ", shared out" : "")),
    time >= 50 && fact("Time", formatTime(time), inTurns && !part.prompt && "shared out"),
  ];
}

function inputOf(part) {
  return sumOf(data.threads, ({ turns }) => total(turns.filter(part.holds), "input"));
}

function wasteKinds(rows) {
  const items = rows.flatMap(({ sample, waste }) => (waste && sample.wasteItems) || []);
  return [...new Set(items.map(wasteKind))].join(" and ");
}

export function comparedFacts(rows, verdict) {
  const comparison = (label, figure) => {
    const [before, after, format] = [
      sumOf(rows, ({ sample }) => sample.before[figure]),
      total(rows, figure),
      FORMATS[figure],
    ];
    const [old, now] = [data.hedgesBefore?.[figure] ?? "", data.hedges[figure] ?? ""];
    const change = old || now ? "unknown" : formatChange(after - before, format);
    return fact(label, change, `from ${old}${format(before)} to ${now}${format(after)}`);
  };
  return [
    comparison("Carried", "tokens"),
    comparison("Waste", "waste"),
    data.priced && comparison(`Cost, ${data.priceBasis}`, "cost"),
    data.hasVerdicts && fact("Verdict", verdict ?? "not judged", verdict ? "at 95% confidence" : "small, or a fold"),
  ];
}

export function sizeFact(blocks) {
  const size = formatTokens(total(blocks, "size"));
  if (blocks.length > 1) return fact("Size", size, `tokens in ${plural(blocks.length, "block")}`);
  return blocks[0].sizeGuessed
    ? fact("Size", `about ${size}`, "tokens, inferred from usage")
    : fact("Size", size, "tokens");
}

export function spanFact(blocks) {
  const held = blocks.filter((block) => block.end > block.start);
  if (!held.length) return fact("In the window", "never", "it was not sent");
  const [{ thread }] = held;
  if (held.some((block) => block.thread !== thread)) return null;
  const { start } = largestOf(held, (block) => -block.start);
  const { end, endGuessed } = largestOf(held, (block) => block.end);
  const label = blocks.length === 1 ? [swatch("lifespan"), "In the window"] : "In the window"; // as under the timeline
  const leaving = endGuessed ? "then it left (inferred)" : "then it left";
  return fact(label, formatTurns(start, end), end < thread.turns.length ? leaving : "to the end");
}

export function windowFacts({ thread, turn }) {
  const { input, output, waste, cost, reported, activity } = thread.turns[turn];
  const growth = turn && formatChange(input - thread.turns[turn - 1].input, formatTokens);
  const fullness = thread.limit ? `, ${formatShare(input, thread.limit)} of the limit` : "";
  return [
    fact("Window", formatTokens(input), `${reported ? "tokens" : "estimated"}${fullness}`),
    growth && fact("Growth", growth, `since turn ${turn}`),
    fact("Output", formatTokens(output), `tokens; activity: ${activity}`),
    waste && fact("Waste", formatTokens(waste), "tokens of this window"),
    data.priced && fact("Cost", (reported || cost === null ? "" : "about ") + formatCost(cost), data.priceBasis),
  ];
}

/** Its two costs. They are the same in every view. */
export function promptFacts(prompt) {
  const { cost, laterCost, tokens, laterTokens, requests, limits, done } = prompt;
  const [sent, carried] = [data.hedges.tokens + formatTokens(tokens), formatTokens(laterTokens)];
  const requestsOf = plural(requests, "request") + (prompt.opening ? `: ${done}` : "");
  const carriedOn = "carried by later prompts";
  const costs =
    cost === null
      ? [fact("While answered", `${sent} tokens`, requestsOf), fact("Later", `${carried} tokens`, carriedOn)]
      : [
          fact("While answered", data.hedges.cost + formatCost(cost), requestsOf),
          fact("Later", formatCost(laterCost), `${carried} tokens ${carriedOn}`),
        ];
  return [...costs, limits && fact("Usage limits", limits)];
}
