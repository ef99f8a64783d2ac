// Sortable tables. A row with a link leads to its frames or to another page, or else shows a command.

import { data } from "../data/load.js";
import { formatCount, plural, sumOf } from "../units.js";
import { anchor, follow } from "./anchors.js";
import { button, fill, make, swatch } from "./dom.js";
import { commandFor } from "./source.js";

const ROWS_AT_FIRST = { wide: 10, narrow: 6 };
const MOST_ROWS_UNCUT = 12;
const NARROW_CHARACTERS = 90; // a table whose rows are no longer may stand beside another
const COLUMN_GAP = 6; // characters
const LONGEST_UNWRAPPED = 26; // characters
const ROWS_ON_REQUEST = 200;
const textOrder = new Intl.Collator("en", { numeric: true });

/** What the reader did to each table, by title. It outlives new data and, on the viewer's first page, Back. */
const tableStates = new Map(history.state?.tables);
addEventListener("hashchange", keepTableStates);

function keepTableStates() {
  if (data.periods) history.replaceState({ tables: [...tableStates] }, "");
}

export function drawTables() {
  const tables = data.tables.filter((table) => table.rows.length);
  const wasTyping = document.activeElement.matches("#main-table [type=search]");
  fill("main-table", tables.filter(({ isMain }) => isMain).map(tableCard));
  fill("tables", tables.filter(({ isMain }) => !isMain).map(tableCard));
  if (wasTyping) document.querySelector("#main-table [type=search]").focus({ preventScroll: true });
}

function tableCard({ title, note, columns, rows, isMain }) {
  const shape = isMain ? "wide" : shapeOf(rows.slice(0, ROWS_AT_FIRST.wide));
  const state = tableStates.get(title) ?? { column: null, descending: false, more: 0, query: "", ticked: [] };
  tableStates.set(title, state);
  const change = (changes) => {
    Object.assign(state, changes);
    keepTableStates();
    showRows();
  };
  const sortBy = (column) =>
    change({ column, descending: column === state.column ? !state.descending : isNumber(rows[0].cells[column]) });
  const headers = columns.map((name, column) =>
    make(
      isNumber(rows[0].cells[column]) ? "th.number" : "th",
      button("", name, () => sortBy(column)),
      { scope: "col" },
    ),
  );
  const [body, count] = [make("tbody"), make("p.hint")];
  const more = button(".more", "", () => change({ more: state.more + ROWS_ON_REQUEST }));
  const comparer = isMain && rows.length > 1 && rows[0].link?.session && comparing(rows, state, change);

  function showRows() {
    const { column, descending, query } = state;
    const found = matching(rows, query);
    if (column !== null) found.sort((a, b) => compareCells(a.cells[column], b.cells[column], descending ? -1 : 1));
    const shown = found.slice(0, state.more + (found.length > MOST_ROWS_UNCUT ? ROWS_AT_FIRST[shape] : found.length));
    body.replaceChildren(...shown.map((row) => tableRow(row, columns, comparer && comparer.box(row))));
    headers.forEach(
      (one, index) => (one.ariaSort = index === column ? (descending ? "descending" : "ascending") : null),
    );
    more.hidden = shown.length === found.length;
    more.textContent = `Show ${formatCount(Math.min(ROWS_ON_REQUEST, found.length - shown.length))} more`;
    count.textContent = query.trim() ? `${formatCount(found.length)} of ${plural(rows.length, "session")} match` : note;
  }

  showRows();
  const search = make("input", { type: "search", placeholder: "Search sessions", ariaLabel: "Search sessions" });
  Object.assign(search, { value: state.query, oninput: () => change({ query: search.value, more: 0 }) });
  const head = isMain
    ? make("div.bar", make("h2", title), count, search, comparer && comparer.button)
    : [make("h2", title), note && count];
  return make(
    `section.card.${shape}`,
    head,
    make("div.scroller", make("table", make("thead", make("tr", headers)), body)),
    more,
  );
}

/** The rows that hold every word. */
function matching(rows, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const textOfRow = (row) => (row.words ??= [...row.cells.map(cellText), row.link?.words].join(" ").toLowerCase());
  return rows.filter((row) => words.every((word) => textOfRow(row).includes(word)));
}

/** The viewer's `box` for each session, and the `button` that compares the last two to be ticked. */
function comparing(rows, state, change) {
  const compare = () => {
    const [after, before] = rows.map(({ link }) => link.session).filter((id) => state.ticked.includes(id)); // newest first
    location.assign(`diff?${new URLSearchParams({ before, after })}`);
  };
  const made = button(".action", "", compare);
  const label = () => {
    made.disabled = state.ticked.length < 2;
    made.textContent = ["Tick two to compare", "Tick one more", "Compare"][state.ticked.length];
  };
  const tick = (id, isTicked) => {
    change({ ticked: [...state.ticked.filter((other) => other !== id), ...(isTicked ? [id] : [])].slice(-2) });
    label();
    document.querySelector(`#main-table [value="${id}"]`).focus();
  };
  const box = ({ cells, link: { session: id } }) =>
    make("input", {
      type: "checkbox",
      value: id,
      checked: state.ticked.includes(id),
      ariaLabel: `Compare ${cells[0]}`,
      onclick: (event) => event.stopPropagation(),
      onchange: ({ target }) => tick(id, target.checked),
    });
  label();
  return { box, button: made };
}

function shapeOf(rows) {
  const widths = rows[0].cells.map((_, column) => Math.max(...rows.map(({ cells }) => cellText(cells[column]).length)));
  return sumOf(widths, (width) => width + COLUMN_GAP) > NARROW_CHARACTERS ? "wide" : "narrow";
}

function cellText(cell) {
  return cell.text ?? cell;
}

function isNumber(cell) {
  return typeof cell === "object";
}

/** Unknown numbers come last in either direction. */
function compareCells(a, b, direction) {
  if (!isNumber(a) || !isNumber(b)) return direction * textOrder.compare(cellText(a), cellText(b));
  if (a.value === null || b.value === null) return (a.value === null) - (b.value === null);
  return direction * (a.value - b.value);
}

function tableRow({ cells, link }, columns, box) {
  const segment = (data.byId.get(link?.frame) ?? data.picks[link?.pick - 1]?.samples[0])?.segment;
  const reveals = link?.command || link?.note;
  const shown = cells.map((cell, column) => {
    if (isNumber(cell)) return make(cell.value ? "td.number" : "td.number.nil", cell.text);
    const linked = () => (reveals ? make("a", cell, { href: "#" }) : anchor(link, segment && swatch(segment), cell));
    const contents = link && !column ? linked() : cell;
    return make(
      cell.length > LONGEST_UNWRAPPED ? "td.long" : "td",
      box && !column ? make("div.first", box, contents) : contents,
    );
  });
  shown.forEach((cell, column) => (cell.dataset.column = columns[column])); // for the styles of a narrow screen
  if (!link) return make("tr", shown);
  return make("tr.linked", shown, { onclick: (event) => (reveals ? toggleCommand : follow)(link, event) });
}

/** Under the row. */
function toggleCommand(link, event) {
  const row = event.currentTarget;
  event.preventDefault();
  if (row.nextSibling?.matches(".revealed")) row.nextSibling.remove();
  else row.after(make("tr.revealed", make("td", commandFor(link), { colSpan: row.cells.length })));
}
