// Case-blind substring search over the names of frames, and over the blocks' text where the page holds it.

import { sampleName, textOf } from "../data/queries.js";
import { sumOf } from "../units.js";

/** `{ hits, matched(node) }`: the topmost nodes that match, and how much of a node's width lies in a hit. */
export function searchTree(root, query) {
  if (!query.trim()) return null;
  const isNamed = nameTest(query);
  const wanted = query.trim().toLowerCase();
  const holdsWords = (block) => textOf(block)?.toLowerCase().includes(wanted);
  // Not every stack has rows for segments and tools, so a block answers for its own.
  const isSource = (block) => isNamed(`${block.segment} ${sampleName(block)}`);
  const blockMatches = ({ block }) => block && (isSource(block) || holdsWords(block));
  const areAllOfOneSource = ({ children }) =>
    children.length && children.every(({ block, frame }) => block && !frame && isSource(block));
  const hits = [];
  const amounts = new Map();

  function visit(node, inHit) {
    const matches = () => (node !== root && (isNamed(node.name) || areAllOfOneSource(node))) || blockMatches(node);
    const isHit = !inHit && matches();
    if (isHit) hits.push(node);
    const below = sumOf(node.children, (child) => visit(child, inHit || isHit));
    amounts.set(node, inHit || isHit ? node.value : below);
    return amounts.get(node);
  }
  visit(root, false);
  hits.sort((a, b) => b.value - a.value);
  const matched = (node) => (node.fold ? sumOf(node.children, matched) : amounts.get(node));
  return { hits, matched };
}

/** Names are found as the terminal prints them: "tool_result", or with "…" for a part that is left out on either side. */
function nameTest(query) {
  const plain = (text) => text.toLowerCase().replaceAll("_", " ");
  const wanted = plain(query.trim().replace(/\s+/g, " "));
  return (name) => {
    const own = plain(name);
    return holdsInOrder(own, wanted) || (own.includes("…") && holdsInOrder(wanted, own));
  };
}

function holdsInOrder(text, shortened) {
  let from = 0;
  return shortened.split("…").every((piece) => {
    const at = text.indexOf(piece, from);
    from = at + piece.length;
    return at >= 0;
  });
}
