// The colours are defined in styles/base.css. plotly needs them as numbers.

import { element, make } from "./dom.js";

const THEME_KEY = "ctxprof-theme";
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const resolvedColours = new Map();

/** `[red, green, blue]` of a CSS variable in the present theme. */
export function colour(name) {
  if (!resolvedColours.has(name)) {
    const probe = document.body.appendChild(make("i", { style: `color: var(--${name})` }));
    resolvedColours.set(
      name,
      getComputedStyle(probe)
        .color.match(/[\d.]+/g)
        .slice(0, 3)
        .map(Number),
    );
    probe.remove();
  }
  return resolvedColours.get(name);
}

export function mix(first, second, shareOfSecond) {
  return first.map((channel, index) => Math.round(channel + (second[index] - channel) * shareOfSecond));
}

export function rgb(channels) {
  return `rgb(${channels})`;
}

/** Black or white, whichever has more contrast with the fill. */
export function inkOn(background) {
  const [red, green, blue] = background.map((channel) => (channel / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.19 ? [12, 16, 22] : [255, 255, 255];
}

/** The stripes that tell unlogged tokens from everything that is in the file. */
export function stripes() {
  return { fgcolor: rgb(colour("stripe")), fgopacity: 1, size: 7, solidity: 0.3 };
}

export function watchTheme(redraw) {
  const { style } = document.documentElement;
  const changed = () => {
    resolvedColours.clear();
    redraw();
  };
  style.colorScheme = withStorage((storage) => storage.getItem(THEME_KEY)) ?? "";
  darkScheme.addEventListener("change", changed);
  element("theme").onclick = () => {
    const isDark = style.colorScheme ? style.colorScheme === "dark" : darkScheme.matches;
    style.colorScheme = isDark ? "light" : "dark";
    withStorage((storage) => storage.setItem(THEME_KEY, style.colorScheme));
    changed();
  };
}

/** A sandboxed frame, such as a CI server's preview, has none. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
