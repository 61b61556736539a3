// The sortable tables.
/* global byId, element, counted, formatCount, formatShare, formatTime, makeClickable */
/* exported showTables */
'use strict';

const rowsShownAtFirst = 200;

function textColumn(title, value, hint = () => '') {
  return { title, value, hint, format: String, isNumber: false };
}

function numberColumn(title, value, format = formatCount) {
  return { title, value, hint: () => '', format, isNumber: true };
}

class SortableTable {
  constructor(columns, rows, goTo) {
    this.columns = columns;
    this.rows = rows;
    this.goTo = goTo;
    this.limit = rowsShownAtFirst;
    this.headers = columns.map((column, index) => element('th', { className: column.isNumber ? 'number' : '' },
      element('button', { onclick: () => this.sortBy(index) }, column.title)));
    this.body = element('tbody', {});
    this.more = element('button', { onclick: () => this.showAll() }, `Show all ${counted(rows.length, 'row')}`);
    this.element = element('div', { className: 'rows' },
      element('table', {}, element('thead', {}, element('tr', {}, ...this.headers)), this.body), this.more);
    this.fill();
  }

  sortBy(index) {
    const { value, isNumber } = this.columns[index];
    const before = this.headers[index].getAttribute('aria-sort');
    const descends = before === null ? isNumber : before === 'ascending';
    this.headers.forEach((header) => header.removeAttribute('aria-sort'));
    this.headers[index].setAttribute('aria-sort', descends ? 'descending' : 'ascending');
    const compare = isNumber ? (one, other) => one - other : new Intl.Collator('en', { numeric: true }).compare;
    this.rows.sort((one, other) => (descends ? -1 : 1) * compare(value(one), value(other)));
    this.fill();
  }

  showAll() {
    this.limit = Infinity;
    this.fill();
  }

  fill() {
    this.more.hidden = this.rows.length <= this.limit;
    this.body.replaceChildren(...this.rows.slice(0, this.limit).map((row) => {
      const line = element('tr', {}, ...this.columns.map((column) => element('td',
        { className: column.isNumber ? 'number' : '', title: column.hint(row) }, column.format(column.value(row)))));
      if (row.worst) makeClickable(line, () => this.goTo(row.worst));
      return line;
    }));
  }
}

function showTables(data, goTo) {
  const show = (id, { rows, leftOut }, columns) => {
    const section = byId(id);
    section.hidden = rows.length === 0;
    section.append(new SortableTable(columns, rows, goTo).element);
    if (leftOut > 0) {
      section.append(element('p', { className: 'note' },
        `This table leaves out ${counted(leftOut, 'more row')}. hpctrace report --json has all.`));
    }
  };
  const name = (title) => textColumn(title, (row) => row.name);
  const time = (title) => numberColumn(title, (row) => row.time, formatTime);
  const site = textColumn('Source line', (row) => (row.site ? row.site.brief : ''),
    (row) => (row.site ? row.site.full : ''));
  const count = numberColumn('Count', (row) => row.count);
  const rank = numberColumn('Rank', (row) => row.rank, String);
  const thread = numberColumn('Thread', (row) => row.thread, String);

  show('open-calls', data.openCalls, [name('Call'), site, rank, thread, time('Open for')]);
  show('causes', data.causes, [name('Cause'), site, rank, thread, time('Waiting caused, summed')]);
  show('waits', data.waits, [textColumn('Kind', (row) => row.kind.replace(/^omp/, 'OpenMP').replace('_', ' ')),
    name('In'), site, rank, thread, count, time('Time')]);
  show('critical-path', data.criticalPath.lines, [name('Activity'), site, rank, thread, time('Time')]);
  show('phases', data.phases, [name('Region'), time('Thread time'),
    numberColumn('Waiting', (row) => row.waiting, formatTime),
    numberColumn('On the critical path', (row) => row.path, formatTime),
    numberColumn('Efficiency', (row) => row.efficiency, formatShare)]);
  show('profile', data.profile, [name('Name'), textColumn('From', (row) => row.source), site, count,
    time('Sum over ranks'),
    numberColumn('Mean', (row) => row.time / Math.max(row.count, 1), formatTime),
    numberColumn('Median', (row) => row.median, formatTime), numberColumn('Longest', (row) => row.longest, formatTime),
    numberColumn('Most on a rank', (row) => row.most, formatTime), rank]);
}
