// The findings, cache rebuilds and falls of the window above the timeline.

import { eventsOf } from "../data/queries.js";
import { formatCount } from "../units.js";
import { follow } from "./anchors.js";
import { attachTooltip, button, element, fill, make, swatch } from "./dom.js";
import { MARK_KINDS } from "./legend.js";

const MARK_SPACING = 16; // pixels
const MOST_MARKS_NAMED = 5;

/** Close marks of one kind are drawn as one. Close marks of different kinds stand above one another. */
export function drawMarks(thread) {
  const closest = (MARK_SPACING * thread.turns.length) / element("timeline-overlay").clientWidth;
  const events = eventsOf(thread).map((event) => ({ ...event, turn: event.link.turn }));
  const lanes = [];
  for (const kind of Object.keys(MARK_KINDS).reverse()) {
    const marks = events.filter((mark) => mark.kind === kind);
    for (const cluster of clustersOf(marks, closest)) {
      const hasRoom = (lane) => lane.every((other) => Math.abs(other[0].turn - cluster[0].turn) >= closest);
      if (!lanes.some(hasRoom)) lanes.push([]);
      lanes.find(hasRoom).push(cluster);
    }
  }
  const laneOf = (clusters) => make("div.lane", ...clusters.map((cluster) => markButton(cluster, thread)));
  fill("marks", lanes.reverse().map(laneOf));
}

function clustersOf(marks, closest) {
  const clusters = [];
  for (const mark of marks.sort((a, b) => a.turn - b.turn)) {
    if (clusters.length && mark.turn - clusters.at(-1)[0].turn < closest) clusters.at(-1).push(mark);
    else clusters.push([mark]);
  }
  return clusters;
}

function markButton(cluster, thread) {
  const [{ turn, kind, link }] = cluster;
  const lines = cluster.slice(0, MOST_MARKS_NAMED).map((mark) => `Turn ${mark.turn + 1}: ${mark.text}`);
  if (cluster.length > lines.length) lines.push(`and ${formatCount(cluster.length - lines.length)} more`);
  const open = (event) => follow(link, event);
  const made = button(".mark", swatch(kind), open, { ariaLabel: lines.join(". ") });
  made.style.left = `${(100 * (turn + 0.5)) / thread.turns.length}%`;
  attachTooltip(made, () => lines.map((line) => make("p", line)));
  return made;
}
