// Asks the viewer's own server, and says so when it has no answer.

import { fill } from "../draw/dom.js";

/** The page's own query goes along. Null if there is no answer. */
export async function ask(name, more = {}) {
  const query = new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(location.search)), ...more });
  const answer = await fetch(`${name}.json?${query}`)
    .then((response) => response.json())
    .catch(() => ({ error: "ctxprof ui has stopped, so this page is no longer updated." }));
  fill("viewer-status", answer.error);
  return answer.error ? null : answer;
}
