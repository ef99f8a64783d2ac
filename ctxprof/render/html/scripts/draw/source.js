// Where a block's text is, and the text itself if the page holds it.

import { data } from "../data/load.js";
import { textOf } from "../data/queries.js";
import { plural } from "../units.js";
import { linkToBlock } from "../view/address.js";
import { anchor } from "./anchors.js";
import { button, make } from "./dom.js";

const LONGEST_TEXT = 100_000; // characters; a browser chokes on much more

export function source(block, isOne, view) {
  const place = [block.file.split(/[/\\]/).at(-1), block.line && `line ${block.line}`, block.place].filter(Boolean);
  const lead = isOne ? "Source" : anchor(linkToBlock(block, view.turn), "Largest block");
  const where = make("p.hint", lead, `: ${place.join(", ")}`, { title: block.file });
  const command = data.showCommand && copyable(`${data.showCommand} ${block.id}`, "prints the block’s text");
  const made = make("div.source", where, command);
  made.dataset.block = block.id; // by which the viewer knows what text to fetch
  return made;
}

/** A scan's file cannot lead to a session, so it names it and gives the command. */
export function commandFor({ note, command }) {
  return make("div.source", note && make("p.hint", note), command && copyable(command, "opens the session"));
}

function copyable(text, effect) {
  const command = make("code", text);
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(command);
    await navigator.clipboard?.writeText(text).then(
      () => (target.textContent = "Copied"),
      () => (target.textContent = "Selected"),
    );
  };
  return make("div.command", command, button("", "Copy", copy, { title: `This command ${effect}` }));
}

/** The quote that was followed, or else the words searched for, are marked. */
export function blockText(block, { quote, query }) {
  const text = textOf(block);
  if (!text) return null;
  const found = findWords(text, data.quotes[quote - 1] ?? query);
  const from = found && found.index + found[0].length > LONGEST_TEXT ? Math.max(0, found.index - LONGEST_TEXT / 2) : 0;
  const to = from + LONGEST_TEXT;
  const leftOut = (count) => count > 0 && make("i", `\n… ${plural(count, "character")} left out\n`);
  const shown = found
    ? [text.slice(from, found.index), make("mark", found[0]), text.slice(found.index + found[0].length, to)]
    : [text.slice(from, to)];
  return make("pre", leftOut(from), shown, leftOut(text.length - to), { tabIndex: 0 });
}

/** A quote is on one line, and may have "…" for what it leaves out. Its longest piece is looked for. */
function findWords(text, words) {
  const [longest] = words.split("…").sort((a, b) => b.length - a.length);
  const pattern = longest.trim().replace(/[^\p{L}\p{N}\s]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`);
  return pattern ? text.match(new RegExp(pattern.replace(/\s+/g, "\\s+"), "iu")) : null;
}

/** Scrolls only the text's own box. */
export function revealMarked(within) {
  const mark = within.querySelector("pre mark");
  if (mark) mark.parentElement.scrollTop = mark.offsetTop - mark.parentElement.clientHeight / 3;
}
