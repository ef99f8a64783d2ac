// Starts the page. data/ holds what is known, view/ works out what to show of it, and draw/ puts that on the screen.
// In `ctxprof ui`, viewer/ is added.

import { data, load } from "./data/load.js";
import { drawCalendar, listenToCalendar } from "./draw/calendar.js";
import { watchTheme } from "./draw/colours.js";
import { drawDetails } from "./draw/details.js";
import { element, hideTooltip } from "./draw/dom.js";
import { listenToFlame, zoomOut } from "./draw/flame-input.js";
import { drawFlame, drawOverlay } from "./draw/flame.js";
import { drawHeadline } from "./draw/headline.js";
import { drawLegend } from "./draw/legend.js";
import { drawLists } from "./draw/lists.js";
import { drawPick } from "./draw/pick.js";
import { drawTables } from "./draw/tables.js";
import { listenToTimeline, stepTurn } from "./draw/timeline-input.js";
import { drawCursor, drawTimeline } from "./draw/timeline.js";
import { drawToolbar, listenToSearch } from "./draw/toolbar.js";
import { drawTurnStory } from "./draw/turn-story.js";
import { nextScene } from "./view/scene.js";

let shownScene = null;

/** Draws what a change of view touches. */
function render() {
  const before = shownScene;
  const scene = (shownScene = nextScene(before, element("flame").clientWidth));
  hideTooltip();
  if (scene.cells !== before?.cells) drawFlame(scene);
  drawOverlay(scene);
  drawToolbar(scene);
  drawDetails(scene);
  if (["split", "weight"].some((field) => scene.view[field] !== before?.view[field])) drawCalendar(scene.view);
  if (data.kind !== "session") return;
  if (scene.view.thread !== before?.view.thread) drawTimeline(scene.view.thread);
  drawCursor(scene.view);
  drawPick(scene.view);
  drawTurnStory(scene.view);
}

export function renderAfresh() {
  shownScene = null;
  render();
}

/** Shows the loaded data in place of any before it. The view is in the address, so it stays. */
export function drawAll() {
  document.body.dataset.kind = data.kind;
  drawHeadline();
  drawLegend();
  drawLists();
  drawTables();
  document.querySelector("main").hidden = false;
  renderAfresh();
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input:not([type=checkbox]), select, pre"))
    return;
  const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (steps && shownScene.view.thread) stepTurn(shownScene, steps * (event.shiftKey ? 10 : 1));
  else if (event.key === "Escape") zoomOut(shownScene);
  else if (event.key === "/") element("search").focus();
  else return;
  event.preventDefault();
}

watchTheme(renderAfresh);
load(JSON.parse(element("data").textContent));
drawAll();
for (const listen of [listenToCalendar, listenToFlame, listenToSearch, listenToTimeline]) listen(() => shownScene);
addEventListener("hashchange", render);
addEventListener("keydown", onKey);
addEventListener("resize", () => element("flame").clientWidth === shownScene.pixels || renderAfresh());
