// The pointer and the keys on the flamegraph.

import { data } from "../data/load.js";
import { lineage } from "../data/queries.js";
import { formatShare, formatTokens } from "../units.js";
import { currentView, go } from "../view/address.js";
import { total } from "../view/tree.js";
import { attachTooltip, element, make, swatch } from "./dom.js";
import { cellHolding, figureOf, rowHeight, segmentOf, verdictOf } from "./flame.js";

/** `shown()` gives the scene that is on the screen. */
export function listenToFlame(shown) {
  const flame = element("flame");
  // A click does not take the focus, so that the arrow keys go on choosing turns.
  flame.onmousedown = (event) => {
    event.preventDefault();
    document.activeElement.blur();
  };
  flame.onclick = (event) => {
    const cell = cellAt(event, shown());
    if (cell) openCell(cell, shown());
  };
  flame.onkeydown = (event) => moveByKey(event, shown());
  attachTooltip(flame, (event) => {
    const cell = cellAt(event, shown());
    flame.style.cursor = cell ? "pointer" : "";
    return cell && describeCell(cell, shown());
  });
}

function cellAt(event, { cells }) {
  const box = element("flame").getBoundingClientRect();
  const row = Math.floor((event.clientY - box.top) / rowHeight(cells));
  const across = (event.clientX - box.left) / box.width;
  return cells.find((cell) => cell.row === row && cell.left <= across && across < cell.left + cell.width);
}

/** Follow a frame's link, or select it and zoom in if it has anything under it. The top one zooms out. */
function openCell({ node, row }, scene) {
  if (row === 0) zoomOut(scene);
  else if (node.frame?.link?.href) location.assign(node.frame.link.href);
  else if (node.children.length) zoomTo(node);
  else go({ ...threadChange(node), zoom: scene.top.id, frame: node.block?.id ?? node.id });
}

export function zoomTo(node) {
  go({ ...threadChange(node), zoom: node.id, frame: node.id });
}

/** Past the top of a part comes the whole session. */
export function zoomOut({ top, view }) {
  if (top.parent || !view.part) zoomTo(top.parent ?? top);
  else go({ part: null, zoom: null, frame: null });
}

/** The timeline follows the reader into a subagent, and out again. */
function threadChange(node) {
  const threads = new Set(node.rows.map(({ sample }) => sample.thread));
  const { thread: shown, ofTurn } = currentView();
  const own = lineage(node).findLast(({ frame }) => frame?.kind === "subagent");
  const named = data.threads.find(({ name }) => name === own?.name);
  const thread = named ?? (threads.size === 1 || !node.parent ? [...threads][0] : shown);
  return !ofTurn && thread?.turns.length && thread !== shown ? { thread, turn: null } : {};
}

function moveByKey(event, scene) {
  const { cells, top, selected } = scene;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const cell = cellHolding(selected, cells) ?? cells[0];
  const row = cells.filter((other) => other.row === cell.row);
  const neighbours = {
    ArrowLeft: row[row.indexOf(cell) - 1],
    ArrowRight: row[row.indexOf(cell) + 1],
    ArrowUp: cell.parent,
    ArrowDown: cells.find((other) => other.parent === cell),
  };
  if (event.key === "Enter") openCell(cell, scene);
  else if (event.key in neighbours) go({ zoom: top.id, frame: (neighbours[event.key] ?? cell).node.id }, "frames");
  else return;
  event.preventDefault();
  event.stopPropagation();
}

function describeCell({ node, row }, { view, tree }) {
  const isDiff = data.kind === "diff";
  const unit = view.ofTurn ? " tokens" : view.weight === "tokens" ? " carried tokens" : "";
  const share = `${formatShare(node.value, tree.root.value)} of ${isDiff ? "all that changed" : tree.root.name}`;
  const waste = !isDiff && total(node.rows, "waste");
  const inward = node.frame?.link?.href ? "open the session" : node.children.length ? "zoom in" : "see its details";
  const action = row === 0 ? node.parent && "zoom out" : inward;
  return [
    make("strong", swatch(node.prompt ? "prompt" : segmentOf(node)), node.name),
    make("p", `${figureOf(node, view)}${unit} · ${share}`),
    verdictOf(node, view) && make("p", `Verdict: ${verdictOf(node, view)}`),
    waste && make("p", swatch("waste"), `${formatTokens(waste)} tokens of waste`),
    segmentOf(node) === "unlogged" && make("p", "Billed, but not in the file."),
    action && make("p.hint", `Click to ${action}`),
  ];
}
