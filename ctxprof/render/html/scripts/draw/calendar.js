// A history over time: a bar for each day, or for each week or month where the days would not fit.

import { data } from "../data/load.js";
import { formatCost, formatTokens, sumOf } from "../units.js";
import { colour, rgb } from "./colours.js";
import { attachTooltip, element, fill, make } from "./dom.js";
import { drawPlot } from "./plot.js";
import { drawChoices } from "./toolbar.js";

const DAY = 86_400_000; // milliseconds; days count from 1970, and are shown as in UTC
const THINNEST_BAR = 5; // pixels
const FEWEST_BARS = 7;
const TICK_PIXELS = 95;
const SPLITS = { agent: "Agent", model: "Model", project: "Project", limit: "Usage limits" };
const STEPS = {
  day: { length: 1, first: (day) => day },
  week: { length: 7, first: (day) => day - ((day + 3) % 7) },
  month: { length: 31, first: (day) => day + 1 - new Date(day * DAY).getUTCDate() },
  year: { length: 366, first: (day) => Date.UTC(new Date(day * DAY).getUTCFullYear()) / DAY },
};
let shownChart = null;

export function drawCalendar({ split, weight }) {
  element("calendar").hidden = !data.calendar;
  if (!data.calendar) return;
  const chart = (shownChart = chartOf(split, weight, element("calendar-overlay").clientWidth));
  const { series, bars, step, isLimit, format } = chart;
  const choice = (name) => [SPLITS[name], name === split, { split: name }];
  drawChoices("splits", Object.keys(data.calendar.splits).map(choice));
  const subject = isLimit ? "Highest use" : weight === "cost" ? "Cost" : "Input tokens";
  fill("calendar-title", `${subject} by ${step}`);
  const sum = (one) => !isLimit && amountIn(one, bars, format);
  fill(
    "calendar-legend",
    series.map((one) => make("li", seriesSwatch(one), one.name, sum(one))),
  );
  fill("calendar-overlay", bars.map(barTarget));
  const traces = series.map(({ values, index }) => ({
    type: "bar",
    y: bars.map((bar) => (values.get(bar) ?? 0) / (weight === "cost" && !isLimit ? 1e6 : 1)),
    marker: { color: rgb(colour(`series-${index}`)) },
  }));
  drawPlot("calendar-plot", traces, calendarLayout(chart, weight));
}

export function listenToCalendar() {
  attachTooltip(element("calendar-overlay"), ({ target }) => target.bar && describeBar(target.bar, shownChart));
}

/** The `bars` with their `first` and `last` days, and the `series` with their `values` by bar. */
function chartOf(split, weight, pixels) {
  const days = data.calendar.splits.agent.flatMap((one) => one.days.map(([day]) => day)).sort((a, b) => a - b);
  const [from, to] = [Math.min(days[0], days.at(-1) + 1 - FEWEST_BARS), days.at(-1)];
  const fits = (name) => (THINNEST_BAR * (to - from)) / STEPS[name].length <= pixels;
  const step = Object.keys(STEPS).find(fits) ?? "year";
  const { first, length } = STEPS[step];
  const bars = new Map();
  for (let day = first(from); day <= to; day = first(day + length)) {
    bars.set(day, { first: day, last: first(day + length) - 1, isUsed: false, lowSeries: new Set() });
  }
  const isLimit = split === "limit";
  const series = data.calendar.splits[split].map(({ name, days: rows }, index) => {
    const one = { name, index: index % 7, values: new Map() };
    for (const [day, figure, tokens, lowCost, lowTokens] of rows) {
      const bar = Object.assign(bars.get(first(day)), { isUsed: true });
      const sofar = one.values.get(bar) ?? 0;
      one.values.set(bar, isLimit ? Math.max(sofar, figure) : sofar + (weight === "cost" ? figure : tokens));
      if (weight === "cost" ? lowCost : lowTokens) bar.lowSeries.add(one);
    }
    return one;
  });
  const format = isLimit ? (percent) => `${Math.round(percent)}%` : weight === "cost" ? formatCost : formatTokens;
  return { bars: [...bars.values()], series, step, isLimit, format };
}

function amountIn(one, bars, format) {
  const amount = sumOf(bars, (bar) => one.values.get(bar) ?? 0);
  return figureText(
    amount,
    bars.some((bar) => bar.lowSeries.has(one)),
    format,
  );
}

function figureText(amount, isLow, format) {
  return make("b", isLow && amount && make("small", "at least "), isLow && !amount ? "unknown" : format(amount));
}

function seriesSwatch({ index }) {
  return make("i.swatch", { style: `background: var(--series-${index})` });
}

function dateText(day, parts) {
  return new Date(day * DAY).toLocaleDateString("en", { timeZone: "UTC", ...parts });
}

function barName({ first, last }) {
  const whole = { year: "numeric", month: "short", day: "numeric" };
  if (first === last) return dateText(first, { weekday: "short", ...whole });
  return `${dateText(first, { month: "short", day: "numeric" })} to ${dateText(last, whole)}`;
}

/** In the viewer, a bar leads to its days. */
function barTarget(bar) {
  if (!bar.isUsed) return make("i");
  const [since, until] = [bar.first, bar.last].map((day) => new Date(day * DAY).toISOString().slice(0, 10));
  const link = { href: `./?since=${since}&until=${until}`, ariaLabel: barName(bar), tabIndex: -1 };
  return data.periods ? make("a", { bar, ...link }) : make("i", { bar });
}

function describeBar(bar, { series, isLimit, format }) {
  const present = series.filter(({ values }) => values.has(bar));
  const line = (name, amount) => make("p.amount", name, amount);
  const sum = sumOf(present, ({ values }) => values.get(bar));
  return [
    make("strong", barName(bar)),
    ...present.map((one) => line([seriesSwatch(one), one.name], amountIn(one, [bar], format))),
    !isLimit && present.length > 1 && line("In all", figureText(sum, bar.lowSeries.size, format)),
    data.periods && make("p.hint", "Click to see only these sessions"),
  ];
}

function calendarLayout({ bars, step, isLimit }, weight) {
  const [area, inner] = [element("calendar-area"), element("calendar-overlay")];
  const every = Math.ceil((bars.length * TICK_PIXELS) / inner.clientWidth);
  const ticks = [...bars.keys()].filter((index) => index % every === every >> 1 && index + every / 3 < bars.length);
  const isLong = bars.at(-1).last - bars[0].first > 300;
  const parts = {
    year: isLong ? "numeric" : undefined,
    month: "short",
    day: STEPS[step].length > 7 ? undefined : "numeric",
  };
  const axis = { zeroline: false, automargin: false, tickfont: { size: 11 }, ticklabelstandoff: 5 };
  const unit = isLimit
    ? { ticksuffix: "%", range: [0, 102], dtick: 50 }
    : weight === "cost"
      ? { tickprefix: "$" }
      : { tickformat: "~s" };
  return {
    width: area.clientWidth,
    height: area.clientHeight,
    margin: { l: inner.offsetLeft, r: 0, t: inner.offsetTop, b: 22, autoexpand: false },
    barmode: isLimit ? "group" : "stack",
    bargap: bars.length < 15 ? 0.45 : 0.2,
    xaxis: {
      ...axis,
      range: [-0.5, bars.length - 0.5],
      tickvals: ticks,
      ticktext: ticks.map((index) => dateText(bars[index].first, parts)),
      tickangle: 0,
    },
    yaxis: { ...axis, gridcolor: rgb(colour("line")), rangemode: "tozero", nticks: 4, ...unit },
  };
}
