// The window by segment over the turns of one thread.

import { data, isBlock } from "../data/load.js";
import { segmentSizes, stretchesOf } from "../data/queries.js";
import { formatCost, formatTokens, largestOf, plural } from "../units.js";
import { colour, rgb, stripes } from "./colours.js";
import { element, fill, make, placeAcross } from "./dom.js";
import { SEGMENTS } from "./legend.js";
import { drawMarks } from "./marks.js";
import { drawPlot } from "./plot.js";

const MOST_COLUMNS = 500;
const HEADROOM = 1.22; // for the limit's label
const FARTHEST_LIMIT = 1.5; // times the peak; a higher limit would flatten the chart, and is only named
const THINNEST_BAND = 2; // pixels
const LETTER_PIXELS = 6.5;

export function drawTimeline(thread) {
  const { turns } = thread;
  const sizes = segmentSizes(thread);
  const columns = columnsOf(thread);
  const step = { type: "scatter", mode: "lines", x: [...columns.map(({ first }) => first + 0.5), turns.length + 0.5] };
  const heights = (sizeOf) => [...columns, columns.at(-1)].map(({ peak }) => sizeOf(peak));
  const traces = Object.keys(SEGMENTS)
    .filter((segment) => sizes[segment])
    .map((segment) => ({
      ...step,
      y: heights(({ index }) => sizes[segment][index]),
      stackgroup: "window",
      line: { shape: "hv", width: 0 },
      fillcolor: rgb(colour(segment)),
      fillpattern: segment === "unlogged" ? { ...stripes(), shape: "/", bgcolor: rgb(colour(segment)) } : {},
    }));
  if (turns.some(({ waste }) => waste)) {
    // Hatched down from the top of the stack: without its waste, the window would end where the hatching does.
    const line = { shape: "hv", width: 0 };
    const red = colour("hatch"); // over a tint, since thin red lines on blue would pass for the pink of thinking
    const hatching = { shape: "\\", fgcolor: rgb(red), bgcolor: `rgba(${red},0.55)`, size: 6, solidity: 0.4 };
    traces.push({ ...step, line, y: heights(({ input, waste }) => input - waste) });
    traces.push({ ...step, line, y: heights(({ input }) => input), fill: "tonexty", fillpattern: hatching });
  }
  drawThreadChoice(thread);
  drawPromptStrip(thread);
  drawMarks(thread); // first, since the plot gets the height that they leave
  drawPlot("timeline-plot", traces, timelineLayout(thread));
}

/** A long thread has more turns than the chart has room for. Each column then shows its largest window. */
function columnsOf({ turns }) {
  const span = Math.ceil(turns.length / MOST_COLUMNS);
  return Array.from({ length: Math.ceil(turns.length / span) }, (_, column) => {
    const own = turns.slice(column * span, (column + 1) * span);
    return { first: column * span, peak: largestOf(own, ({ input }) => input) };
  });
}

function timelineLayout({ turns, limit, limitInferred }) {
  const area = element("timeline-area");
  const inner = element("timeline-overlay"); // the styles place it, and the axes go around it
  const peak = largestOf(turns, ({ input }) => input).input;
  const limitFits = limit && limit <= FARTHEST_LIMIT * peak;
  const ceiling = HEADROOM * Math.max(1, peak, limitFits ? limit : 0);
  const limitLine = { type: "line", xref: "paper", x0: 0, x1: 1, y0: limit, y1: limit };
  const limitLabel = {
    xref: "paper",
    x: 0,
    xanchor: "left",
    showarrow: false,
    bgcolor: rgb(colour("card")),
    font: { size: 11 },
  };
  const limitPlace = limitFits ? { y: limit, yanchor: "bottom" } : { y: ceiling, yanchor: "top" };
  const limitWords = `model’s limit: ${limit ? formatTokens(limit) : "unknown"}${limitInferred ? " (inferred)" : ""}`;
  const axis = {
    zeroline: false,
    automargin: false,
    gridcolor: rgb(colour("line")),
    tickfont: { size: 11 },
    ticklabelstandoff: 5,
  };
  return {
    width: area.clientWidth,
    height: area.clientHeight,
    margin: { l: inner.offsetLeft, r: 0, t: 0, b: area.clientHeight - inner.offsetHeight, autoexpand: false },
    xaxis: {
      ...axis,
      range: [0.5, turns.length + 0.5],
      showgrid: false,
      tickformat: "d",
      dtick: turns.length < 9 ? 1 : null,
    },
    yaxis: { ...axis, range: [0, ceiling], nticks: 4, tickformat: "~s" },
    shapes: limitFits ? [{ ...limitLine, line: { color: rgb(colour("muted")), width: 1, dash: "4px,4px" } }] : [],
    annotations: [{ ...limitLabel, ...limitPlace, text: limit && !limitFits ? `↑ ${limitWords}` : limitWords }],
  };
}

/** A band for each prompt that has room for one. It is the strip that takes the pointer, so none is out of reach. */
function drawPromptStrip(thread) {
  const count = thread.turns.length;
  const pixelsPerTurn = element("prompt-strip").clientWidth / count;
  const band = ({ start, end, key: prompt }) => {
    const pixels = (end - start) * pixelsPerTurn;
    const number = `#${prompt.number}`;
    const withCost = prompt.cost !== null && prompt.thread === thread && `${number} · ${formatCost(prompt.cost)}`;
    const label = [withCost, number, number.slice(1)].find((text) => text && LETTER_PIXELS * text.length + 3 <= pixels);
    return pixels >= THINNEST_BAND && placeAcross(make("span", label), start / count, (end - start) / count);
  };
  fill("prompt-strip", stretchesOf(thread, (turn) => turn.prompt).map(band));
}

function drawThreadChoice(thread) {
  const chooseable = data.threads.filter(({ turns }) => turns.length);
  const option = ({ name, turns, index }) => new Option(`${name} (${plural(turns.length, "turn")})`, index);
  fill("thread", chooseable.map(option));
  Object.assign(element("thread"), { hidden: chooseable.length < 2, value: thread.index });
}

/** What changes with the view is only an overlay, so that plotly need not redraw. */
export function drawCursor({ thread, turn, ofTurn, frame, part }) {
  const count = thread.turns.length;
  const over = (overlay, start, end) => placeAcross(overlay, start / count, (end - start) / count);
  over(element("cursor"), turn, turn + 1).hidden = !ofTurn;
  const block = data.byId.get(frame);
  const showsSpan = isBlock(block) && block.thread === thread && block.start < block.end;
  element("lifespan").hidden = !showsSpan;
  if (showsSpan) over(element("lifespan"), block.start, block.end);
  const leftOut = part?.holds && !ofTurn ? stretchesOf(thread, part.holds).filter(({ key }) => !key) : [];
  fill(
    "veils",
    leftOut.map(({ start, end }) => over(make("i"), start, end)),
  );
  Object.assign(element("turn"), { value: turn + 1, max: count });
  fill("turn-count", `of ${count}`);
}
