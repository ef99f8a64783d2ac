// Draws the flamegraph: a plotly icicle, under an overlay that marks waste, matches and the selection.

import { data } from "../data/load.js";
import { lineage } from "../data/queries.js";
import { formatChange, FORMATS, formatTokens } from "../units.js";
import { flameRows } from "../view/scene.js";
import { mainSegment, total } from "../view/tree.js";
import { colour, inkOn, mix, rgb, stripes } from "./colours.js";
import { element, fill, make, placeAcross } from "./dom.js";
import { fitLabel } from "./labels.js";
import { asPlotText, drawPlot } from "./plot.js";

const LOWEST_ROW = 41;
const TALLEST_ROW = 62;
const PALE = 0.22;
const WHITE = [255, 255, 255];
const ALL_BUT_DUST = 1 - 1e-9;

function flameHeight() {
  return flameRows() * LOWEST_ROW;
}

/** Fewer rows grow to fill the chart, whose height stays the same so that the page does not jump. */
export function rowHeight(cells) {
  return Math.min(TALLEST_ROW, flameHeight() / (cells.at(-1).row + 1));
}

export function drawFlame(scene) {
  const { cells, pixels } = scene;
  const search = searchInSight(scene);
  const fills = cells.map(({ node }) => fillOf(node, search, scene.view));
  const inks = cells.map(({ node }, index) => (isDimmed(node, search) ? colour("muted") : inkOn(fills[index])));
  const striped = ({ node }) => segmentOf(node) === "unlogged" && data.kind !== "diff" && !isDimmed(node, search);
  const remainders = new Map(cells.map((cell) => [cell, cell.width]));
  for (const cell of cells.slice(1)) remainders.set(cell.parent, remainders.get(cell.parent) - cell.width);
  const icicle = {
    type: "icicle",
    ids: cells.map(({ node }) => node.id),
    labels: cells.map(({ node }) => node.id),
    parents: cells.map(({ parent }) => parent?.node.id ?? ""),
    // With totals, children that exceed their parent by a rounding error would blank the chart.
    branchvalues: "remainder",
    values: cells.map((cell) => Math.max(0, remainders.get(cell))),
    text: cells.map((cell) => labelOf(cell, scene)),
    textinfo: "text",
    textposition: "middle left",
    textfont: { color: inks.map(rgb) },
    marker: {
      colors: fills.map(rgb),
      line: { color: rgb(colour("card")), width: 1 },
      pattern: { ...stripes(), shape: cells.map((cell) => (striped(cell) ? "/" : "")), bgcolor: fills.map(rgb) },
    },
    leaf: { opacity: 1 },
    sort: false,
    tiling: { orientation: "v", pad: 0 },
    pathbar: { visible: false },
    domain: { y: [Math.max(0, 1 - ((cells.at(-1).row + 1) * rowHeight(cells)) / flameHeight()), 1] },
  };
  const margin = { l: 0, r: 0, t: 0, b: 0 };
  drawPlot("flame-plot", [icicle], { width: pixels, height: flameHeight(), margin });
}

/** With no match under the top frame, dimming would only hide the chart. */
function searchInSight({ search, top }) {
  return search?.matched(top) ? search : null;
}

function isDimmed(node, search) {
  return search && search.matched(node) < node.value * ALL_BUT_DUST;
}

/** The segment that all of a node's width is in, if there is one. */
export function segmentOf(node) {
  const { segment, share } = mainSegment(node);
  return node.parent && !node.prompt && share >= ALL_BUT_DUST ? segment : null;
}

function fillOf(node, search, view) {
  const own = data.kind === "diff" ? colourOfChange(node, view) : colourOfContent(node);
  return isDimmed(node, search) ? mix(own, colour("dimmed"), 0.88) : own;
}

function colourOfChange(node, view) {
  const change = total(node.rows, "change");
  const strength = (Math.abs(change) / (node.value || 1)) * (isBeyondNoise(node, view) ? 1 : PALE);
  return mix(colour("neutral"), colour(change > 0 ? "grew" : "shrank"), strength);
}

/** Of several runs, a change has its full colour only if it is more than they vary by themselves. */
function isBeyondNoise(node, view) {
  return !data.hasVerdicts || ["higher", "lower"].includes(verdictOf(node, view));
}

export function verdictOf({ frame }, { weight }) {
  return frame?.verdicts?.[weight];
}

/** A frame of several segments takes a tint of the one that holds most of it. */
function colourOfContent(node) {
  if (node.prompt || (node.fold && node.children.every(({ prompt }) => prompt))) return colour("prompt");
  const { kind } = (node.fold ? node.children[0] : node).frame ?? {};
  if (kind === "project" || kind === "session")
    return mix(colour("prompt"), colour("card"), kind === "session" ? 0.4 : 0);
  if (segmentOf(node))
    return mix(colour(segmentOf(node)), WHITE, node.fold && segmentOf(node) !== "unlogged" ? 0.4 : 0);
  const { segment, share } = mainSegment(node);
  return mix(colour("neutral"), colour(segment ?? "neutral"), node.parent && share > 0.5 ? 0.9 * share ** 2 : 0);
}

function labelOf({ node, row, width }, { view, pixels }) {
  const hedge = node.parent ? hedgeOfSessions(node, view) : hedgeOf(view);
  const figure = hedge + figureOf(node, view);
  const figures = [node.prompt && bothCosts(node.prompt, figure, view), figure].filter(Boolean);
  const lines = fitLabel(node, figures, width * pixels, row === 0);
  return lines.map((line) => `\u00a0${asPlotText(line)}`).join("<br>");
}

function bothCosts(prompt, figure, { ofTurn, part, weight }) {
  if (ofTurn || part || weight === "time") return null;
  const [now, later] = weight === "cost" ? [prompt.cost, prompt.laterCost] : [prompt.tokens, prompt.laterTokens];
  return `${figure} brought in · ${FORMATS[weight](now)} while answered · ${FORMATS[weight](later)} later`;
}

/** Of a project or a session, or of a fold of them. */
function hedgeOfSessions(node, { weight }) {
  return (node.fold ? node.children : [node]).map(({ frame }) => frame?.hedges?.[weight]).find(Boolean) ?? "";
}

function hedgeOf({ ofTurn, weight }) {
  return ofTurn || data.kind === "diff" ? "" : (data.hedges[weight] ?? "");
}

export function formatterOf(view) {
  return view.ofTurn ? formatTokens : FORMATS[view.weight];
}

export function figureOf(node, view) {
  const format = formatterOf(view);
  if (data.kind !== "diff") return format(node.value);
  const isPartial = !node.parent && (data.hedges[view.weight] || data.hedgesBefore?.[view.weight]);
  return formatChange(total(node.rows, "change"), format) + (isPartial ? ", as far as known" : "");
}

export function drawOverlay(scene) {
  const { cells, selected, tree, pixels, view } = scene;
  const search = searchInSight(scene);
  const showsWaste = data.kind !== "diff" && (view.ofTurn || view.weight !== "time");
  const marks = [];
  const height = rowHeight(cells);
  const markOn = (cell, selector, share) => {
    const mark = make(selector, { style: `top: ${cell.row * height}px; height: ${height}px` });
    return placeAcross(mark, cell.left, cell.width * Math.min(1, share));
  };
  const chosen = cellHolding(selected, cells);
  if (chosen) marks.push(markOn(chosen, "i.selection", 1));
  for (const cell of cells) {
    const { node } = cell;
    const dimmed = isDimmed(node, search);
    const waste = showsWaste && total(node.rows, "waste");
    if (waste)
      marks.push(markOn(cell, dimmed ? "i.waste-band.dimmed" : "i.waste-band", waste / total(node.rows, "tokens")));
    if (dimmed && search.matched(node)) {
      marks.push(markOn(cell, "i.match-band", Math.max(search.matched(node) / node.value, 2 / (cell.width * pixels))));
    }
  }
  const emptiness = data.kind === "diff" ? "Nothing changed." : "Nothing here has a width by this measure.";
  fill("flame-overlay", marks, !tree.root.value && make("p.empty", emptiness));
  element("flame").style.height = `${flameHeight()}px`;
}

/** The node's own cell, or that of the fold which hides it, or that of its ancestor in the last row. */
export function cellHolding(node, cells) {
  const line = lineage(node);
  const hides = ({ row, node: { fold, children } }) =>
    row && (fold || row === flameRows() - 1) && children.some((child) => line.includes(child));
  return cells.find((cell) => cell.node.id === node?.id) ?? cells.findLast(hides);
}
