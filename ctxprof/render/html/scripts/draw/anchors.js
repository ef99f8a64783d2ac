// Links to a view of the flamegraph or, with an `href`, to another page of the viewer.

import { changesFor, currentView, fragment, go } from "../view/address.js";
import { element, make } from "./dom.js";

/** An anchor that also brings the flamegraph into sight. */
export function anchor(link, ...contents) {
  if (link.href) return make("a", contents.flat(), { href: link.href, onclick: (event) => event.stopPropagation() });
  const made = make("a", contents.flat(), { href: "#", onclick: (event) => follow(link, event) });
  // Its address depends on the view, so it is worked out when someone may be about to use it.
  made.onfocus = made.onpointerenter = () => (made.href = fragment({ ...currentView(), ...changesFor(link) }));
  return made;
}

export function follow(link, event) {
  event.stopPropagation();
  if (event.ctrlKey || event.metaKey || event.shiftKey) return; // the browser opens the anchor elsewhere
  event.preventDefault();
  if (link.href) return location.assign(link.href);
  const before = location.hash;
  go(changesFor(link));
  if (location.hash === before) bringIntoSight();
  else addEventListener("hashchange", bringIntoSight, { once: true }); // when the details have their new height
}

/** Both charts and the details if the window is tall enough, or else as much as fits from the flamegraph down. */
export function bringIntoSight() {
  const fitting = ["explorer", "flame-section"].map(element).find((part) => part.offsetHeight < innerHeight);
  if (fitting?.id === "explorer") fitting.scrollIntoView({ block: "nearest" });
  else element("flame-section").scrollIntoView({ block: fitting ? "end" : "start" });
}
