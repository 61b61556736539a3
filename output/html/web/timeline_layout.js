// Where everything lies in the timeline: the window of time across, and the threads and counters down.
/* global Stretch */
/* exported TimelineLayout, sizes */
'use strict';

const sizes = {
  names: 124, ruler: 22, strip: 18, level: 14, gap: 6, counter: 40, death: 8, deepest: 12, shortestWindow: 20,
};

class TimelineLayout {
  constructor(timeline, faults) {
    const labels = timeline.labels.map(([name, site, colour]) => ({ name, site, colour }));
    const rows = timeline.rows.map(([rank, thread, begin, end, outside, name, lastRank, threads], id) => ({
      id, rank, thread, begin, end, outside: labels[outside], name, lastRank, threads, isGroup: lastRank !== null,
    }));
    this.stretches = timeline.stretches.map((packed) => new Stretch(packed, rows, labels));
    this.whole = this.stretches[0];
    this.groups = rows.filter((row) => row.isGroup);
    this.threads = rows.filter((row) => !row.isGroup)
      .sort((one, other) => one.rank - other.rank || one.thread - other.thread);
    const faultOf = new Map(faults.map((fault) => [fault.rank, fault]));
    for (const row of this.threads) row.fault = faultOf.get(row.rank);
    this.strips = [...this.groups, ...this.threads];
    this.threadsByName = new Map(this.threads.map((row) => [`${row.rank} ${row.thread}`, row]));
    this.counters = timeline.counters.map(TimelineLayout.unpackCounter, this);
    this.width = this.height = 1;
    this.scroll = 0;
    this.show(this.whole.begin, this.whole.end);
  }

  static unpackCounter({ name, rank, samplesPerPoint, points }) {
    const steps = points.map(([begin, low, high, last], index) =>
      ({ begin, end: index + 1 < points.length ? points[index + 1][0] : this.whole.end, low, high, last }));
    const low = Math.min(0, ...steps.map((step) => step.low));
    const high = Math.max(0, ...steps.map((step) => step.high));
    return { name, rank, samplesPerPoint, steps, low, high };
  }

  // Returns the height of all rows.
  arrange(showsNested) {
    let top = sizes.ruler + sizes.gap;
    const place = (row, height) => {
      Object.assign(row, { top, height });
      top += height + sizes.gap;
    };
    for (const row of this.strips) {
      const deepest = Math.max(...this.stretches.map((stretch) => stretch.tracks[row.id].levels.length));
      row.levels = showsNested ? Math.min(deepest, sizes.deepest) : 0;
      place(row, sizes.strip + row.levels * sizes.level);
    }
    this.counters.forEach((counter) => place(counter, sizes.counter));
    return top;
  }

  // Moves the window as near to this as the trace allows, and picks the stretch with the most detail for it.
  show(begin, end) {
    const length = Math.max(Math.min(end - begin, this.whole.end - this.whole.begin), sizes.shortestWindow);
    this.begin = Math.max(Math.min(begin, this.whole.end - length), this.whole.begin);
    this.end = this.begin + length;
    const floor = ({ sliceFloor }) => (sliceFloor === null ? -1 : sliceFloor);
    this.stretch = this.stretches.filter((stretch) => stretch.covers(this))
      .reduce((best, stretch) => (floor(stretch) <= floor(best) ? stretch : best), this.whole);
  }

  get columns() {
    return Math.max(this.width - sizes.names, 1);
  }

  get timePerPixel() {
    return (this.end - this.begin) / this.columns;
  }

  x(time) {
    return sizes.names + (time - this.begin) / this.timePerPixel;
  }

  clippedX(time) {
    return Math.min(Math.max(this.x(time), sizes.names), this.width);
  }

  timeAt(x) {
    return this.begin + (x - sizes.names) * this.timePerPixel;
  }

  // From where a rank that died was not seen. It often dies as the trace ends, so the mark has a least width.
  deathX({ fault }) {
    if (!fault || !(fault.time <= this.end)) return Infinity;
    return Math.min(this.clippedX(fault.time), this.x(this.whole.end) - sizes.death);
  }

  y(row) {
    return row.top - this.scroll;
  }

  isVisible(row) {
    return this.y(row) + row.height > 0 && this.y(row) < this.height;
  }

  rowAt(rows, y) {
    return rows.find((row) => y >= this.y(row) && y < this.y(row) + row.height);
  }

  // The thread's own, or else its group's.
  rowOf({ rank, thread }) {
    return this.threadsByName.get(`${rank} ${thread}`) ||
      this.groups.find((group) => group.rank <= rank && rank <= group.lastRank);
  }
}
