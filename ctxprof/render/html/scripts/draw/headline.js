// The figures at the top, the best recommendation, and the rankings.

import { data } from "../data/load.js";
import { formatShare } from "../units.js";
import { anchor } from "./anchors.js";
import { fill, make } from "./dom.js";

export function drawHeadline() {
  const notes = data.notes.map((note) => make("p.note", note));
  fill("subtitle", data.subtitle);
  fill("headline", data.figures.length && make("div.card.figures", data.figures.map(figureTile)), bestAdvice());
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
  const lines = note.split("; ").map((line) => make("p", line));
  return make("div.figure", make("h2", label), make("b", hedge && make("small", hedge), amount), lines);
}

function bestAdvice() {
  const best = data.advice[0]?.entries[0];
  if (!best) return null;
  return make(
    "div.card.figure.best",
    make("header", make("h2", "Top recommendation"), make("span.saving", best.figure)),
    make("strong", best.link ? anchor(best.link, best.title) : best.title),
    make("p", data.saving),
  );
}

function ranking({ title, note, places }) {
  const line = ({ name, detail, figure, share, colour, link }) => {
    const bar = make(`i.bar-fill.swatch.${colour}`, { style: `width: ${100 * share}%` });
    const words = [
      nameKeepingItsEnd(name),
      make("small", detail),
      make("b", figure),
      make("span.share", formatShare(share, 1)),
    ];
    return make("li", anchor(link, words, bar, { title: `${name} ${detail}` }));
  };
  return make("section", make("h2", title, make("span.hint", note)), make("ol", places.map(line)));
}

/** A path that lacks room loses its folders first. */
function nameKeepingItsEnd(name) {
  const [, folders, file] = name.match(/^(\S*\/)([^\s/]+)$/) ?? [];
  return make("span.name", file ? [make("span.folders", folders), make("span", file)] : make("span", name));
}
