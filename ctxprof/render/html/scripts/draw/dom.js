// Small helpers for the page's elements. Text only ever becomes text nodes, so markup in a transcript stays text.

import { formatCount } from "../units.js";

const LINES_ON_REQUEST = 50;
const openedLines = new Map();

export function element(id) {
  return document.getElementById(id);
}

/** make("p.hint", "text", child), with an object of properties anywhere among the children. Falsy ones are skipped. */
export function make(selector, ...contents) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const content of contents.flat().filter(Boolean)) {
    if (content instanceof Node || typeof content === "string") made.append(content);
    else Object.assign(made, content);
  }
  return made;
}

export function fill(id, ...children) {
  element(id).replaceChildren(...children.flat().filter(Boolean));
}

export function button(selector, label, onclick, properties) {
  return make(`button${selector}`, label, { type: "button", onclick }, properties);
}

export function swatch(kind) {
  return make(`i.swatch.${kind ?? "neutral"}`);
}

/** A path, alone or after one word, loses its folders first where it lacks room. */
export function nameKeepingItsEnd(name) {
  const [, folders, file] = name.match(/^((?:\S+ )?\S+)(\/[^\s/]+)$/) ?? [];
  return make("span.name", file ? [make("span.folders", folders), make("span", file)] : make("span", name));
}

/** Set an overlay's place across its parent, in shares of the parent's width. */
export function placeAcross(overlay, left, width) {
  overlay.style.left = `${100 * left}%`;
  overlay.style.width = `${100 * width}%`;
  return overlay;
}

/** Show `describe(event)`, a list of elements, beside the pointer while it is over `target`. */
export function attachTooltip(target, describe) {
  const tooltip = element("tooltip");
  target.addEventListener("pointermove", (event) => {
    const contents = event.pointerType === "touch" ? null : describe(event);
    tooltip.hidden = !contents;
    if (!contents) return;
    fill("tooltip", contents);
    const gap = 14;
    const { clientWidth, clientHeight } = document.documentElement;
    const fitsBelow = event.clientY + gap + tooltip.offsetHeight < clientHeight;
    tooltip.style.left = `${Math.min(event.clientX + gap, clientWidth - tooltip.offsetWidth - gap)}px`;
    tooltip.style.top = `${event.clientY + (fitsBelow ? gap : -gap - tooltip.offsetHeight)}px`;
  });
  for (const type of ["pointerleave", "click"]) target.addEventListener(type, hideTooltip);
}

export function hideTooltip() {
  element("tooltip").hidden = true;
}

/** The first of `lines`, which are functions that make them, and a button for more. Its `key` keeps it open. */
export function shortList(lines, atFirst, key) {
  const count = Math.max(atFirst, openedLines.get(key) ?? 0);
  const showMore = () => {
    openedLines.set(key, count + LINES_ON_REQUEST);
    list.replaceWith(shortList(lines, atFirst, key));
  };
  const more =
    lines.length > count && make("li", button(".more", `${formatCount(lines.length - count)} more`, showMore));
  const list = make(
    "ul.lines",
    lines.slice(0, count).map((line) => line()),
    more,
  );
  return list;
}
