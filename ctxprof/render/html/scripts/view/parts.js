// The part of a session that the flamegraph is narrowed to.
//
// A part has a `name` and an `address`. It is some `samples`, or else the turns for which `holds(turn)` is true.

import { data } from "../data/load.js";
import { formatTurns } from "../units.js";

/** From a prompt's number, a pick's number, or turns as in "3-9" and "t2.3-9". Null if they name nothing. */
export function partOf(given) {
  const [prompt, pick] = [data.prompts[given.prompt - 1], data.picks[given.pick - 1]];
  if (prompt) {
    const address = { prompt: prompt.number };
    return { name: `prompt ${prompt.number}`, address, prompt, holds: (turn) => turn.prompt === prompt };
  }
  if (pick) {
    const turns = new Set(pick.turns);
    const contents = turns.size ? { holds: (turn) => turns.has(turn) } : { samples: pick.samples };
    return { name: pick.title, address: { pick: pick.number }, pick, ...contents };
  }
  const [, number = 1, first, last] = given.turns?.match(/^(?:t(\d+)\.)?(\d+)-(\d+)$/) ?? [];
  return first ? partOfTurns(data.threads[number - 1], first - 1, last - 1) : null;
}

/** From one turn of a thread to another, in either order. */
export function partOfTurns(thread, one, other) {
  const start = Math.max(0, Math.min(one, other));
  const end = Math.min(thread?.turns.length, Math.max(one, other) + 1);
  if (!(start < end)) return null;
  const short = `t${thread.index + 1}`;
  return {
    name:
      formatTurns(start, end) + (thread.index ? ` of ${short}` : data.threads.length > 1 ? " of the main thread" : ""),
    address: { turns: `${thread.index ? `${short}.` : ""}${start + 1}-${end}` },
    holds: (turn) => turn.thread === thread && start <= turn.index && turn.index < end,
  };
}
