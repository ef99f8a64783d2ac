// Fits a frame's name and figure into its width. Left alone, plotly would shrink the type until nobody can read it.

import { lineage } from "../data/queries.js";
import { FONT_SIZE, fontFamily } from "./plot.js";

const LABEL_PADDING = 12;
const FEWEST_LETTERS = 3;
let ruler;

function textWidth(text) {
  ruler ??= Object.assign(document.createElement("canvas").getContext("2d"), {
    font: `${FONT_SIZE}px ${fontFamily()}`,
  });
  return ruler.measureText(text).width;
}

/** A file or a command without the folder or the program that stands above it. */
export function shortName(node) {
  const { name, frame } = node;
  const above = lineage(node.parent).findLast(({ fold }) => !fold)?.frame;
  const prefix = { folder: above?.name, program: `${above?.name} ` }[above?.kind];
  const hasPrefix = frame && prefix && /[/ ]$/.test(prefix) && name.startsWith(prefix);
  return (hasPrefix && name.slice(prefix.length)) || name;
}

/** The lines of a frame's label: none, its name, or its name and the first of its `figures` that fits. */
export function fitLabel(node, figures, pixels, isTop) {
  const room = pixels - LABEL_PADDING;
  if (room < FONT_SIZE) return [];
  const fits = (text) => textWidth(text) <= room;
  const name = fittingName(node, isTop ? node.name : shortName(node), room, fits);
  return name ? [name, figures.find(fits)].filter(Boolean) : [];
}

/** A number is of no use cut, so what has one keeps it and drops the words. */
function fittingName(node, name, room, fits) {
  if (node.fold) return [name, `(${node.children.length})`].find(fits);
  const number = name.match(/^(?:prompt|turn|subagent) (t?\d+)/);
  if (!number) return shorten(name, room);
  return fits(`${number[0]} · …`)
    ? shorten(name, room)
    : [number[0], ...(node.prompt ? [`#${number[1]}`] : [])].find(fits);
}

/** A path, alone or after one word, keeps its end, which names the file; anything else keeps its start. */
function shorten(name, room) {
  const width = textWidth(name);
  if (width <= room) return name;
  const [, word = "", path] = name.match(/^(\S+ )?(\S+[/\\][^\s/\\]+)$/) ?? [];
  if (path) {
    const [, ...steps] = path.split(/(?=[/\\])/);
    const tails = steps.map((_, index) => `${word}…${steps.slice(index).join("")}`);
    const file = steps.at(-1).slice(1);
    return [...tails, word + file].find((tail) => textWidth(tail) <= room) ?? shorten(file, room);
  }
  const letters = [...name];
  for (let count = Math.ceil((letters.length * room) / width); count >= FEWEST_LETTERS; count--) {
    const cut = `${letters.slice(0, count).join("").trimEnd()}…`;
    if (textWidth(cut) <= room) return cut;
  }
  return "";
}
