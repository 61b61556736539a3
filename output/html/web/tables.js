// Sortable tables.
import { element, makeClickable, paragraph } from './elements.js';
import { counted, formatCount } from './format.js';

const rowsShownAtFirst = 200;

/**
 * @template Item
 * @typedef {{title: string, className: string, text: (row: Item) => string, hint: (row: Item) => string,
 *   compare: (one: Item, other: Item) => number}} Column
 */

/** @template Item @param {string} title @param {(row: Item) => string} text @param {(row: Item) => string} hint
 * @returns {Column<Item>} */
export function textColumn(title, text, hint = () => '') {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return { title, className: '', text, hint, compare: (one, other) => compare(text(one), text(other)) };
}

/** @template Item @param {string} title @param {(row: Item) => number | null} value
 * @param {(value: number) => string} format @returns {Column<Item>} */
export function numberColumn(title, value, format = formatCount) {
  return {
    title,
    className: 'number',
    text: (row) => (value(row) === null ? '' : format(Number(value(row)))),
    hint: () => '',
    compare: (one, other) => Number(value(one)) - Number(value(other)),
  };
}

/** @template {object} Item */
class SortableTable {
  /** @param {Column<Item>[]} columns @param {Item[]} rows @param {GoTo} [goTo] */
  constructor(columns, rows, goTo) {
    this.columns = columns;
    this.rows = [...rows];
    this.goTo = goTo;
    this.limit = rowsShownAtFirst;
    this.headers = columns.map(({ title, className }, index) => element('th', { className, scope: 'col' },
      element('button', { onclick: () => this.sortBy(index) }, title)));
    this.body = element('tbody', {});
    this.more = element('button', { onclick: () => this.showAll() }, `Show all ${counted(rows.length, 'row')}`);
    this.element = element('div', { className: 'rows', tabIndex: 0 },
      element('table', {}, element('thead', {}, element('tr', {}, ...this.headers)), this.body), this.more);
    this.element.addEventListener('keydown', (event) => this.moveFocus(event));
    this.fill();
  }

  // Tab stops at one row only, so that it does not take hundreds of presses to leave the table.
  /** @param {KeyboardEvent} event */
  moveFocus(event) {
    if (!(event.target instanceof HTMLTableRowElement)) return;
    const { nextSibling, previousSibling } = event.target;
    const next = { ArrowDown: nextSibling, ArrowUp: previousSibling }[event.key];
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    next.focus();
  }

  /** @param {number} index */
  sortBy(index) {
    const { compare, className } = this.columns[index];
    const before = this.headers[index].getAttribute('aria-sort');
    const descends = before === null ? className === 'number' : before === 'ascending';
    this.headers.forEach((header) => header.removeAttribute('aria-sort'));
    this.headers[index].setAttribute('aria-sort', descends ? 'descending' : 'ascending');
    this.rows.sort((one, other) => (descends ? -1 : 1) * compare(one, other));
    this.fill();
  }

  showAll() {
    this.limit = Infinity;
    this.fill();
    this.element.focus();
  }

  fill() {
    const { goTo } = this;
    this.more.hidden = this.rows.length <= this.limit;
    this.body.replaceChildren(...this.rows.slice(0, this.limit).map((row, index) => {
      const line = element('tr', {}, ...this.columns.map(({ className, hint, text }) =>
        element('td', { className, title: hint(row) }, text(row))));
      const { worst } = /** @type {{worst?: Span}} */ (row);
      if (!worst || !goTo) return line;
      makeClickable(line, () => goTo(worst));
      line.tabIndex = index === 0 ? 0 : -1;
      return line;
    }));
  }
}

/** Replaces all of the section but its heading, and hides it if there are no rows.
 * @template {object} Item
 * @param {HTMLElement} section @param {Table<Item>} table @param {Column<Item>[]} columns @param {GoTo} [goTo] */
export function showTable(section, { rows, leftOut }, columns, goTo) {
  section.hidden = rows.length === 0;
  section.replaceChildren(...section.querySelectorAll('h2'), new SortableTable(columns, rows, goTo).element);
  if (goTo && rows.some((row) => 'worst' in row)) {
    section.append(paragraph('A click or Enter goes to the worst instance. Up and Down choose a row.', 'note'));
  }
  if (leftOut > 0) {
    section.append(paragraph(`This table leaves out ${counted(leftOut, 'more row')}. --json has all.`, 'note'));
  }
}
