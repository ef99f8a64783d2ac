// The figures at the top, the best recommendation, and the rankings.

import { data } from "../data/load.js";
import { formatShare } from "../units.js";
import { anchor } from "./anchors.js";
import { fill, make, nameKeepingItsEnd } from "./dom.js";

const LONGEST_UNBROKEN = 20; // characters

export function drawHeadline() {
  const notes = data.notes.length && make("p.note", data.notes.join(" "));
  const figures = make("div.card.figures", data.figures.map(figureTile), data.saving && make("p.hint", data.saving));
  fill("subtitle", data.subtitle);
  fill("headline", data.figures.length && figures, bestAdvice());
  fill("notes", gravestFinding(), notes);
  fill("rankings", data.rankings.map(ranking));
}

/** A finding that puts the outcome in doubt must not wait at the foot of the page. */
function gravestFinding() {
  const [first, ...others] = data.audit.flatMap((group) => group.entries).filter(({ badge }) => badge === "high");
  const more = others.length && ` ${others.length} more below.`;
  return first && make("p.note.grave", make("b", "Distrust: "), anchor(first.link, first.title), more);
}

function figureTile({ label, value, note }) {
  const [, hedge, amount] = value.match(/^(at least |about )?(.*)$/s);
  const lines = note.split("; ").map((line) => make(line.length > LONGEST_UNBROKEN ? "p" : "p.unbroken", line));
  return make("div.figure", make("h2", label), make("b", hedge && make("small", hedge), amount), lines);
}

function bestAdvice() {
  const best = data.advice[0]?.entries[0];
  if (!best) return null;
  return make(
    "div.card.figure.best",
    make("header", make("h2", "Top recommendation"), make("span.saving", best.figure)),
    make("strong", best.link ? anchor(best.link, best.title) : best.title),
    make("p", best.body),
  );
}

function ranking({ title, note, places }) {
  const line = ({ name, detail, figure, share, colour, link }) => {
    const bar = make(`i.bar-fill.swatch.${colour}`, { style: `width: ${100 * share}%` });
    const words = [
      nameKeepingItsEnd(name),
      make(detail.length > LONGEST_UNBROKEN ? "small" : "small.unbroken", detail),
      make("b", figure),
      make("span.share", formatShare(share, 1)),
    ];
    return make("li", anchor(link, words, bar, { title: `${name} ${detail}` }));
  };
  return make("section", make("h2", title, make("span.hint", note)), make("ol", places.map(line)));
}
