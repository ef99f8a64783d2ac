// What the viewer adds to a page: the way back, texts and rows on request, and keeping up with the files.

import { data, load } from "../data/load.js";
import { bringIntoSight } from "../draw/anchors.js";
import { element, fill, make } from "../draw/dom.js";
import { drawTables } from "../draw/tables.js";
import { drawAll, renderAfresh } from "../main.js";
import { changesFor, currentView, fragment } from "../view/address.js";
import { ask } from "./ask.js";
import { markScrolling, markView } from "./same-view.js";

const PAUSES = { session: 1_000, merged: 4_000 }; // milliseconds between two looks at the files
const PAUSE_PER_WORK = 5; // a long session is looked at less often, so that the machine stays quiet
const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
const ALL_TEXTS = "";
let askedTexts = new Set();

function drawNavigation() {
  document.body.classList.add("served");
  const period = ({ label, href, isChosen }) => make("a", label, { href }, isChosen && { ariaCurrent: "page" });
  element("viewer-nav").className = data.periods ? "choices" : "";
  fill("viewer-nav", data.periods?.map(period) ?? make("a", "‹ All sessions", { href: "./" }));
}

/** That of the block in the details, or all of them once the reader searches. */
async function fetchTexts() {
  const ref = currentView().query ? ALL_TEXTS : document.querySelector("#details [data-block]")?.dataset.block;
  if (data.kind !== "session" || ref === undefined || askedTexts.has(ref) || askedTexts.has(ALL_TEXTS)) return;
  askedTexts.add(ref);
  const { version, texts } = data;
  const isNew = ([id, text]) => texts[id] !== text;
  const fetched = await ask("texts", ref ? { version, ref } : { version });
  if (!fetched) askedTexts.delete(ref);
  else if (data.version === version && Object.entries(fetched).some(isNew)) {
    Object.assign(texts, fetched);
    renderAfresh();
  }
}

/** The first rows come with the page. */
async function fetchSessions() {
  const { version } = data;
  for (let answer; (answer = await ask("sessions")) && data.version === version; await pause(PAUSES.session)) {
    data.tables[0] = answer.table;
    drawTables();
    if (!answer.titlesToCome) return;
  }
}

function update(packed) {
  const [sameAddress, scrollBack, old] = [markView(), markScrolling(), data];
  const shownBlock = document.querySelector("#details [data-block]")?.dataset.block;
  load(packed);
  // Until they are fetched again, so that nothing blinks.
  if (old.periods) data.tables[0] = old.tables[0];
  if (shownBlock in old.texts) data.texts[shownBlock] = old.texts[shownBlock];
  askedTexts = new Set();
  history.replaceState(history.state, "", sameAddress());
  drawAll();
  scrollBack();
  (data.periods ? fetchSessions : fetchTexts)();
}

async function keepUp() {
  for (let work = 0; ;) {
    await pause(Math.max(PAUSES[data.kind], PAUSE_PER_WORK * work));
    if (document.hidden || !getSelection().isCollapsed) continue; // new data would end the selection
    const start = performance.now();
    const packed = await ask(data.periods ? "history" : "session", { version: data.version });
    if (packed?.version) update(packed);
    work = performance.now() - start;
  }
}

drawNavigation();
addEventListener("hashchange", fetchTexts);
if (data.arrival && !location.hash) {
  history.replaceState(history.state, "", fragment({ ...currentView(), ...changesFor(data.arrival) }));
  renderAfresh();
  bringIntoSight();
}
requestAnimationFrame(() => setTimeout(data.periods ? fetchSessions : fetchTexts)); // the chart comes first
if (data.version) keepUp();
