// Lays a tree out in rows. plotly slows down with every node, so runs of thin frames fold into "N smaller".

import { lineage } from "../data/queries.js";
import { formatCount, sumOf } from "../units.js";

const THINNEST_PIXELS = 12;
const MOST_CELLS = 220;
const WIDEST_FOLD = 1 / 6; // right under the top, where zooming into a fold as wide as the chart would show nothing new
const WIDE_ENOUGH = 0.02; // of the chart, for a selected frame

/** The cells `{ node, parent, row, left, width }` under `top`, parents first, placed in shares of the chart's width. */
export function layOut(top, pixels, rows) {
  for (let thinnest = THINNEST_PIXELS / pixels; ; thinnest *= 1.4) {
    const cells = [{ node: top, parent: null, row: 0, left: 0, width: 1 }];
    for (const cell of cells) {
      if (cell.row + 1 < rows && (cell.node === top || !cell.node.fold)) addChildCells(cell, top, thinnest, cells);
    }
    if (cells.length <= MOST_CELLS) return cells;
  }
}

function addChildCells(cell, top, thinnest, cells) {
  const widestFold = cell.node === top ? WIDEST_FOLD * top.value : Infinity;
  const shown = foldChildren(cell.node, thinnest * top.value, widestFold);
  if (cell.node !== top && shown.length === 1 && shown[0].fold && cell.width < 4 * thinnest) return;
  let left = cell.left;
  for (const node of shown) {
    const width = node.value / top.value;
    cells.push({ node, parent: cell, row: cell.row + 1, left, width });
    left += width;
  }
}

function foldChildren(node, thinnest, widestFold) {
  const { children } = node;
  const shown = [];
  for (let from = 0, to; from < children.length; from = to) {
    let value = 0;
    for (to = from; to < children.length && children[to].value < thinnest && value < widestFold; to++) {
      value += children[to].value;
    }
    to = Math.max(to, from + 1);
    shown.push(to - from > 1 ? foldOf(node, from, to) : children[from]);
  }
  return shown;
}

/** Children `from <= index < to` as one node. */
function foldOf(parent, from, to) {
  const children = parent.children.slice(from, to);
  const rows = children.flatMap((child) => child.rows);
  const value = sumOf(children, (child) => child.value);
  const name = `${formatCount(children.length)} smaller`;
  return { id: `${parent.id}_${from}-${to}`, name, parent, children, rows, value, fold: true };
}

/** The node or fold with this id, if the tree has it. */
export function findNode({ nodes }, id) {
  const [first, ...folds] = (id ?? "").split("_");
  let node = nodes.get(first);
  for (const fold of folds) {
    const [, from, to] = (fold.match(/^(\d+)-(\d+)$/) ?? []).map(Number);
    if (!(from < to && to <= node?.children.length)) return undefined;
    node = foldOf(node, from, to);
  }
  return node;
}

/** The node that fills the top row: the view's zoom, or else the highest one under which its selection can be seen. */
export function topNode(tree, view, rows) {
  const selected = findNode(tree, view.frame) ?? tree.root;
  if (view.zoom) return findNode(tree, view.zoom) ?? tree.root;
  return lineage(selected)
    .slice(-rows)
    .find((node) => selected.value >= WIDE_ENOUGH * node.value);
}
