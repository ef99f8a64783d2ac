// What the colours and marks mean.

import { data } from "../data/load.js";
import { fill, make, swatch } from "./dom.js";

/** In the order in which the timeline stacks them. */
export const SEGMENTS = {
  unlogged:
    "Billed by the API, but not in the file. Mostly the agent’s own system prompt and tool definitions, which many " +
    "agents do not log. Its size comes from reported usage, and no waste rule can see into it.",
  tool_definitions: "The names, descriptions and schemas of the tools on offer, sent with every turn.",
  system: "The system prompt, and text that the harness injects: reminders, project instructions, summaries.",
  user: "What the user wrote or pasted.",
  assistant: "What the model wrote, apart from tool calls and thinking.",
  thinking: "The model’s reasoning, for as long as it is sent back.",
  tool_call: "The arguments that the model gave to tools, including the text of files that it wrote.",
  tool_result: "What tools returned: files, command output, search results and subagents’ reports.",
};

export const MARK_KINDS = {
  finding: ["finding", "A likely mistake. See “What to distrust”."],
  rebuild: ["cache rebuild", "Tokens that had been cached were paid for again."],
  compaction: ["compaction or fall", "History was summarised, cleared, rewound or dropped."],
};

export function drawLegend() {
  const item = (kind, name, title) => make("li", swatch(kind), name, { title });
  if (data.kind === "diff") {
    return fill(
      "legend",
      item("grew", "grew"),
      item("shrank", "shrank"),
      item("neutral", data.hasVerdicts ? "pale: within noise, or changes that cancel out" : "changes that cancel out"),
    );
  }
  const segments = new Set(data.samples.filter(({ tokens, cost }) => tokens || cost).map(({ segment }) => segment));
  const kinds = new Set(data.events.map(({ kind }) => kind));
  const segmentName = (segment) => (segment === "unlogged" ? "unlogged (not in the file)" : segment);
  fill(
    "legend",
    Object.entries(SEGMENTS).map(
      ([segment, meaning]) => segments.has(segment) && item(segment, segmentName(segment).replace("_", " "), meaning),
    ),
    data.samples.some(({ waste }) => waste) &&
      item("waste", "waste", "Stale, duplicate or over budget: hatched in the timeline, a band along a frame’s foot."),
    Object.entries(MARK_KINDS).map(([kind, words]) => kinds.has(kind) && item(kind, ...words)),
  );
}
