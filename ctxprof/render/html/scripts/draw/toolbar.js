// The controls around the flamegraph: what to show, the breadcrumb and the search box.

import { data } from "../data/load.js";
import { lineage, turnName } from "../data/queries.js";
import { formatCount, formatShare } from "../units.js";
import { canWeighBy, go } from "../view/address.js";
import { findNode } from "../view/fold.js";
import { button, element, fill, make, swatch } from "./dom.js";
import { zoomTo } from "./flame-input.js";
import { formatterOf } from "./flame.js";
import { shortName } from "./labels.js";

const WEIGHTS = {
  tokens: { label: "Tokens", meaning: "carried tokens: size times the turns that sent it" },
  cost: { label: "Cost", meaning: "cost", lacking: "No price is known" },
  time: { label: "Time", meaning: "the time that it took to write or to fetch", lacking: "The file has no timestamps" },
};

export function drawToolbar(scene) {
  const { view } = scene;
  if (data.kind === "session") drawSessionChoices(view);
  else drawSummedChoices(view);
  const weights = Object.entries(WEIGHTS).filter(([weight]) => weight !== "time" || data.kind === "session");
  const choice = ([weight, { label, lacking }]) => [
    label,
    view.weight === weight,
    canWeighBy(weight) && { weight },
    lacking,
  ];
  drawChoices("measures", view.ofTurn ? [] : weights.map(choice));
  drawBreadcrumb(scene);
  drawMatches(scene);
  fill("caption", caption(view));
}

/** The viewer works some stacks out only on request, as another page. */
function drawSummedChoices(view) {
  const own = Object.keys(data.stacks).map((by) => [`By ${by}`, view.by === by, { by, zoom: null, frame: null }]);
  const choices = [...own, ...Object.entries(data.moreStacks ?? {}).map(([by, href]) => [`By ${by}`, false, { href }])];
  drawChoices("stacks", choices.length > 1 ? choices : []);
  element("search").placeholder = `Search ${view.by === "project" ? "these frames" : "files, tools, commands"}`;
}

function drawSessionChoices(view) {
  const { ofTurn, part, inOrder } = view;
  const capitalized = (name) => name[0].toUpperCase() + name.slice(1);
  drawChoices("views", [
    ["Whole session", !ofTurn && !part, { ofTurn: false, part: null }],
    ...(part ? [[part.pick ? "Selection" : capitalized(part.name), !ofTurn, { ofTurn: false }]] : []),
    [capitalized(turnName(view.thread, view.turn)), ofTurn, { ofTurn: true }],
  ]);
  const isInOrder = ofTurn && inOrder;
  const block = data.byId.get(view.frame)?.frames ? view.frame : null; // a block is in every stack, and a frame is not
  const regrouped = { zoom: null, frame: block };
  drawChoices("stacks", [
    ...Object.keys(data.stacks).map((by) => [
      `By ${by}`,
      view.by === by && !isInOrder,
      { ...regrouped, by, inOrder: false },
    ]),
    ...(ofTurn ? [["As sent", isInOrder, { ...regrouped, inOrder: true }]] : []),
  ]);
  element("waiting-choice").hidden = ofTurn || view.weight !== "time";
  Object.assign(element("waiting"), {
    checked: view.waiting,
    onchange: ({ target }) => go({ waiting: target.checked }),
  });
}

/** The buttons stay and only their words change, so that the keyboard's focus stays too. */
export function drawChoices(id, choices) {
  const group = element(id);
  group.hidden = !choices.length;
  while (group.children.length > choices.length) group.lastChild.remove();
  choices.forEach(([label, chosen, changes, lacking], index) => {
    Object.assign(group.children[index] ?? group.appendChild(button("")), {
      textContent: label,
      ariaPressed: String(chosen),
      disabled: !changes,
      title: changes ? "" : lacking,
      onclick: () => (changes.href ? location.assign(changes.href) : go(changes)),
    });
  });
}

/** It ends with the selected frame, whose own label may have no room, or says that the zoomed one is not there. */
function drawBreadcrumb({ view, tree, top, selected }) {
  const hadFocus = element("breadcrumb").contains(document.activeElement);
  const crumb = (node) => button("", shortName(node), () => zoomTo(node), node === top && { ariaCurrent: "location" });
  const lost = !findNode(tree, view.zoom) && data.byId.get(view.zoom)?.name;
  const end = lost ? `${lost} is not in this view` : selected && selected !== top && selected.name;
  fill("breadcrumb", lineage(top).map(crumb), end && make("span", end));
  if (hadFocus) element("breadcrumb").querySelector("[aria-current]").focus();
}

function caption({ ofTurn, thread, turn, weight, part, by }) {
  if (data.kind === "diff") return `Width is growth plus shrinkage in ${weight === "cost" ? "cost" : "carried tokens"}`;
  if (ofTurn) {
    return thread.turns[turn].reported
      ? "Width is tokens. The API reported the total; its split is estimated"
      : "Width is estimated tokens";
  }
  const basis = weight === "cost" ? ` at ${data.priceBasis}` : "";
  const isSharedOut = part?.holds && (weight === "cost" || (weight === "time" && !part.prompt));
  const prompts = by === "prompt" && weight !== "time" ? ". A prompt holds what it brought in" : "";
  return `Width is ${WEIGHTS[weight].meaning}${basis}${isSharedOut ? "; the split is shared out" : ""}${prompts}`;
}

function drawMatches({ view, search, tree, top, selected }) {
  if (element("search").value !== view.query) element("search").value = view.query;
  if (!search?.hits.length) return fill("matches", search && "No match");
  const { hits, matched } = search;
  const place = hits.includes(selected) ? `${formatCount(hits.indexOf(selected) + 1)} of ` : "";
  const count = `${place}${formatCount(hits.length)} ${hits.length === 1 ? "match" : "matches"}`;
  const amount = `${formatterOf(view)(matched(tree.root))}, ${formatShare(matched(tree.root), tree.root.value)}`;
  fill("matches", swatch("match"), `${count}: ${amount}`, !matched(top) && "; all outside this zoom");
}

export function listenToSearch(shown) {
  const box = element("search");
  box.oninput = () => go({ query: box.value }, "typing");
  box.onkeydown = (event) => {
    const { search, selected } = shown();
    if (event.key === "Escape") {
      event.preventDefault(); // the matches stay
      box.blur();
    } else if (event.key === "Enter" && search?.hits.length) {
      const at = search.hits.indexOf(selected);
      const next = event.shiftKey ? Math.max(at, 0) - 1 : at + 1;
      go({ frame: search.hits.at(next % search.hits.length).id, zoom: null }, "matches");
    }
  };
}
