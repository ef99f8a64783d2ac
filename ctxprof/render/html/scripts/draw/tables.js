// Sortable tables. A row with a link leads to its frames.

import { data } from "../data/load.js";
import { formatCount, sumOf } from "../units.js";
import { anchor, follow } from "./anchors.js";
import { button, fill, make, swatch } from "./dom.js";

const ROWS_AT_FIRST = { wide: 10, narrow: 6 };
const MOST_ROWS_UNCUT = 12;
const NARROW_CHARACTERS = 90; // a table whose rows are no longer may stand beside another
const COLUMN_GAP = 6; // characters
const LONGEST_UNWRAPPED = 26; // characters
const ROWS_ON_REQUEST = 200;

export function drawTables() {
  fill("tables", data.tables.filter((table) => table.rows.length).map(tableCard));
}

function tableCard({ title, note, columns, rows }) {
  const shape = shapeOf(rows.slice(0, ROWS_AT_FIRST.wide));
  let [sorted, count] = [rows, rows.length > MOST_ROWS_UNCUT ? ROWS_AT_FIRST[shape] : rows.length];
  const body = make("tbody");
  const more = button(".more", "", () => showRows((count += ROWS_ON_REQUEST)));
  const headers = columns.map((name, column) =>
    make(
      isNumber(rows[0].cells[column]) ? "th.number" : "th",
      button("", name, () => sortBy(column)),
      { scope: "col" },
    ),
  );

  function showRows() {
    body.replaceChildren(...sorted.slice(0, count).map((row) => tableRow(row, columns)));
    more.hidden = count >= rows.length;
    more.textContent = `Show ${formatCount(Math.min(ROWS_ON_REQUEST, rows.length - count))} more`;
  }

  function sortBy(column) {
    const header = headers[column];
    const descending = header.ariaSort ? header.ariaSort === "ascending" : isNumber(rows[0].cells[column]);
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = descending ? "descending" : "ascending";
    sorted = rows.toSorted((a, b) => compareCells(a.cells[column], b.cells[column], descending ? -1 : 1));
    showRows();
  }

  showRows();
  const table = make("table", make("thead", make("tr", headers)), body);
  return make(
    `section.card.${shape}`,
    make("h2", title),
    note && make("p.hint", note),
    make("div.scroller", table),
    more,
  );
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
  if (!isNumber(a) || !isNumber(b)) return direction * cellText(a).localeCompare(cellText(b), "en", { numeric: true });
  if (a.value === null || b.value === null) return (a.value === null) - (b.value === null);
  return direction * (a.value - b.value);
}

function tableRow({ cells, link }, columns) {
  const segment = (data.byId.get(link?.frame) ?? data.picks[link?.pick - 1]?.samples[0])?.segment;
  const shown = cells.map((cell, column) => {
    if (isNumber(cell)) return make(cell.value ? "td.number" : "td.number.nil", cell.text);
    const contents = link && !column ? anchor(link, segment && swatch(segment), cell) : cell;
    return make(cell.length > LONGEST_UNWRAPPED ? "td.long" : "td", contents);
  });
  shown.forEach((cell, column) => (cell.dataset.column = columns[column])); // for the styles of a narrow screen
  return link ? make("tr.linked", shown, { onclick: (event) => follow(link, event) }) : make("tr", shown);
}
