// What the two plotly charts share.

import { colour, rgb } from "./colours.js";
import { element } from "./dom.js";

export const FONT_SIZE = 12;

export function fontFamily() {
  return getComputedStyle(document.body).fontFamily;
}

/** plotly only draws. It gets no toolbar, whose share button would upload the chart, and we handle the pointer. */
export function drawPlot(id, traces, layout) {
  const shared = {
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    showlegend: false,
    font: { family: fontFamily(), size: FONT_SIZE, color: rgb(colour("muted")) },
  };
  const config = { staticPlot: true, displayModeBar: false, showSendToCloud: false };
  Plotly.react(element(id), traces, { ...shared, ...layout }, config);
}

/** plotly reads labels as markup. */
export function asPlotText(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
