// Questions about the loaded data.

import { data } from "./load.js";

/** Anything that has a `parent`, after its ancestors. */
export function lineage(item) {
  const line = [];
  for (let step = item; step; step = step.parent) line.unshift(step);
  return line;
}

export function isInWindow(block, turn) {
  return block.start <= turn && turn < block.end;
}

/** A sample's tool and target, or its kind of text. */
export function sampleName({ frames: { segment: frame } }) {
  const tool = lineage(frame)[2];
  return tool && tool !== frame ? `${tool.name} ${frame.name}` : frame.name;
}

/** Undefined where the page does not hold it. */
export function textOf(block) {
  return data.texts[block.id];
}

export function turnName(thread, turn) {
  return `turn ${turn + 1}${thread.index ? ` of t${thread.index + 1}` : ""}`;
}

/** Its number; and its opening words, or without them its time and what was done. */
export function promptName({ number, opening, sent, done }) {
  return [`prompt ${number}`, ...(opening ? [opening] : [sent, done])].filter(Boolean).join(" · ");
}

export function promptOfFrame(frame) {
  return frame?.kind === "prompt" ? data.prompts[frame.name.split(" ")[1] - 1] : undefined;
}

export function eventsOf(thread) {
  return data.events.filter(({ link }) => link.thread === thread.index);
}

/** For each segment that a thread has, its size in every turn. */
export function segmentSizes(thread) {
  if (thread.sizes) return thread.sizes;
  const sizes = {};
  for (const { segment, start, end, size } of thread.blocks) {
    if (!size || start === end) continue;
    sizes[segment] ??= new Array(thread.turns.length + 1).fill(0);
    sizes[segment][start] += size;
    sizes[segment][end] -= size;
  }
  for (const changes of Object.values(sizes)) changes.forEach((_, turn) => (changes[turn] += changes[turn - 1] ?? 0));
  return (thread.sizes = sizes);
}

/** The stretches `{ start, end, key }` of a thread's turns over which `keyOf(turn)` stays the same. */
export function stretchesOf(thread, keyOf) {
  const stretches = [];
  for (const turn of thread.turns) {
    const key = keyOf(turn);
    if (!stretches.length || stretches.at(-1).key !== key) stretches.push({ start: turn.index, key });
    stretches.at(-1).end = turn.index + 1;
  }
  return stretches;
}
