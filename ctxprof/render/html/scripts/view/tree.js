// Sums a view's rows into the tree of its stack.
//
// A node has an `id`, `name`, `parent` and `children`, all the `rows` under it, and their `value`. It stands for a
// `frame`, for a single `block`, or for both.

import { data, isBlock } from "../data/load.js";
import { promptName, promptOfFrame, sampleName, turnName } from "../data/queries.js";
import { sumOf } from "../units.js";
import { weigh } from "./weigh.js";

/** `{ root, nodes }`, with the nodes by id. */
export function buildTree(view) {
  const nodes = new Map();
  const [rootFrame] = data.stacks[view.by];
  const name = view.ofTurn ? turnName(view.thread, view.turn) : (nameOfPart(view.part) ?? rootFrame.name);
  const root = addNode(nodes, null, rootFrame.id, name, { frame: rootFrame });
  if (view.ofTurn && view.inOrder) growInOrder(root, weigh(view), nodes);
  else growBySize(weigh(view), view.by, nodes);
  return { root, nodes };
}

/** The prompt's own frame may stand right under it, with another figure. */
function nameOfPart(part) {
  return part?.prompt ? `${part.name}, while answered` : part?.name;
}

function addNode(nodes, parent, id, name, { frame = null, block = null, prompt = null }) {
  const node = { id, name, parent, children: [], rows: [], value: 0, frame, block, prompt, main: null };
  parent?.children.push(node);
  nodes.set(id, node);
  return node;
}

function addUpward(leaf, row) {
  for (let node = leaf; node; node = node.parent) {
    node.rows.push(row);
    node.value += row.value;
  }
}

/** The frames of the stack, then the blocks, the largest first. A row of no width still counts in the other figures. */
function growBySize(rows, by, nodes) {
  function nodeOf(frame) {
    if (nodes.has(frame.id)) return nodes.get(frame.id);
    const prompt = promptOfFrame(frame);
    return addNode(nodes, nodeOf(frame.parent), frame.id, prompt ? promptName(prompt) : frame.name, { frame, prompt });
  }
  for (const row of rows) {
    const block = row.sample;
    const parent = nodeOf(block.frames[by]);
    const hasNode = row.value && isBlock(block);
    addUpward(
      hasNode ? addNode(nodes, parent, block.id, turnName(block.thread, block.firstTurn), { block }) : parent,
      row,
    );
  }
  // Parents come first, so a child that has a block is still the block's own node.
  for (const node of nodes.values()) {
    if (!node.value && node.parent) nodes.delete(node.id);
    if (!node.children.length) continue;
    node.children = node.children
      .filter((child) => child.value)
      .sort((a, b) => isNoFile(a) - isNoFile(b) || b.value - a.value);
    if (node.children[0]?.block && node.children[0].value === node.value) absorbBlock(node, nodes);
  }
}

/** By file, the files come first. */
function isNoFile({ frame }) {
  return frame?.by === "file" && frame.kind === "word" && !frame.parent.parent;
}

/** A frame with one block needs no row for it. */
function absorbBlock(node, nodes) {
  node.block = node.children.pop().block;
  nodes.set(node.block.id, node);
}

/** The prefix, then a stretch for each prompt, each with its blocks as they were sent. */
function growInOrder(root, rows, nodes) {
  let stretch;
  for (const row of rows.filter(({ value }) => value)) {
    const block = row.sample;
    const prompt = block.inPrefix ? null : block.prompt;
    if (!stretch || stretch.prompt !== prompt) {
      stretch = addNode(nodes, root, `from-${block.id}`, prompt ? promptName(prompt) : "prefix", { prompt });
    }
    addUpward(addNode(nodes, stretch, block.id, sampleName(block), { block }), row);
  }
}

export function total(rows, figure) {
  return sumOf(rows, (row) => row[figure]);
}

/** The `segment` that holds most of a node's width, and its `share` of that. */
export function mainSegment(node) {
  if (node.main) return node.main;
  const values = new Map();
  for (const { sample, value } of node.rows) values.set(sample.segment, (values.get(sample.segment) ?? 0) + value);
  const [segment = null, value = 0] = [...values].sort((a, b) => b[1] - a[1])[0] ?? [];
  return (node.main = { segment, share: value / (node.value || 1) });
}
