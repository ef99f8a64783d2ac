// Works out all that is to be drawn for the view, and reuses what the scene before it had.

import { data } from "../data/load.js";
import { currentView, treeKey } from "./address.js";
import { findNode, layOut, topNode } from "./fold.js";
import { searchTree } from "./search.js";
import { buildTree } from "./tree.js";

/** Deeper frames are reached by zooming. */
export function flameRows() {
  return data.kind === "session" ? 6 : 5;
}

/** The `view`, its `tree` and `search`, the `top` and `selected` nodes, and the `cells` for a chart of so many pixels. */
export function nextScene(previous, pixels) {
  const view = currentView();
  const sameTree = previous && treeKey(view) === treeKey(previous.view);
  const tree = sameTree ? previous.tree : buildTree(view);
  const search = sameTree && view.query === previous.view.query ? previous.search : searchTree(tree.root, view.query);
  const top = topNode(tree, view, flameRows());
  const sameChart = sameTree && search === previous.search && top.id === previous.top.id;
  const cells = sameChart ? previous.cells : layOut(top, pixels, flameRows());
  return { view, tree, search, top, pixels, cells, selected: findNode(tree, view.frame) };
}
