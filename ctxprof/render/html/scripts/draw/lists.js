// Recommendations, findings and claims.

import { data } from "../data/load.js";
import { formatCount } from "../units.js";
import { anchor } from "./anchors.js";
import { button, fill, make } from "./dom.js";

const ENTRIES_AT_FIRST = { advice: 5, audit: 2 };

export function drawLists() {
  for (const [id, atFirst] of Object.entries(ENTRIES_AT_FIRST)) {
    fill(
      `${id}-groups`,
      data[id].map((group) => groupSection(group, atFirst)),
    );
  }
}

function groupSection({ title, answer, entries, leftOut, minor }, atFirst) {
  const header = [make("h3", title), make("span.answer", answer)];
  if (!entries.length) return make("div.group", make("div.summary", header));
  const cards = entries.map(entryCard);
  if (leftOut) cards.push(make("p.hint", `${formatCount(leftOut)} more are in the JSON of ctxprof profile.`));
  const rest = cards.splice(atFirst);
  const showRest = ({ target }) => {
    target.replaceWith(...rest);
    rest[0].querySelector("a")?.focus();
  };
  const more = rest.length && button(".more", `Show ${entries.length - atFirst} more`, showRest);
  return make("details.group", { open: !minor }, make("summary.summary", header), cards, more);
}

export function entryCard({ badge, title, body, figure, smallPrint, link, where, evidence }) {
  return make(
    "article.entry",
    make("p.tags", make(`span.badge.${badge}`, badge), figure && make("span.saving", figure), make("span.hint", where)),
    make("h4", link ? anchor(link, title) : title),
    evidence.map((one) => make("blockquote", anchor(one.link, one.quote))),
    body && make("p", body),
    smallPrint && make("p.hint", smallPrint),
  );
}
