// Where everything lies in the timeline: the window of time across, and the threads and counters down.
import { sampleLevel, threadKey } from './stretch.js';

export const sizes = { ruler: 22, strip: 18, level: 14, gap: 6, counter: 40, death: 8, shortestWindow: 20 };

/** @param {number} width Of the whole picture. */
export function namesWidth(width) {
  return width < 560 ? 64 : 140;
}

/** @param {OutlineData} outline @returns {Label[]} */
export function unpackLabels({ labels }) {
  return labels.map(([name, site, colour, siteId]) => ({ name, site, colour, siteId }));
}

export class TimelineLayout {
  /** @param {OutlineData} outline @param {Label[]} labels */
  constructor(outline, labels) {
    const unplaced = { top: 0, height: 0 };
    this.whole = { begin: outline.begin, end: outline.end };
    /** @type {Row[]} */
    this.threads = outline.rows.map(([rank, thread, begin, end, outside, name, levels, hasSamples]) => ({
      rank, thread, begin, end, outside: outside === null ? null : labels[outside], name, levels, hasSamples,
      shownLevels: 0, showsSamples: false, ...unplaced,
    }));
    /** @type {Counter[]} */
    this.counters = outline.counters.map(([rank, label, isSampled]) =>
      ({ rank, label, name: labels[label].name, isSampled, ...unplaced }));
    this.threadsByKey = new Map(this.threads.map((row) => [threadKey(row), row]));
    /** Those that are shown, from the top.
     * @type {(Row | Counter)[]} */
    this.lanes = [];
    this.width = this.height = 1;
    this.scroll = 0;
    this.begin = this.end = 0;
    this.show(this.whole);
  }

  /** Returns the height of all.
   * @param {{nested: boolean, samples: boolean, usage: boolean}} shown */
  arrange({ nested, samples, usage }) {
    let top = sizes.ruler + sizes.gap;
    this.lanes = [...this.threads, ...this.counters.filter((counter) => usage || !counter.isSampled)]
      .sort((one, other) => one.rank - other.rank);
    for (const lane of this.lanes) {
      lane.top = top;
      lane.height = sizes.counter;
      if ('thread' in lane) {
        lane.shownLevels = nested ? lane.levels : 0;
        lane.showsSamples = samples && lane.hasSamples;
        lane.height = sizes.strip + (lane.shownLevels + Number(lane.showsSamples)) * sizes.level;
      }
      top += lane.height + sizes.gap;
    }
    return top;
  }

  /** Moves the window as near to this as the trace allows.
   * @param {Period} period */
  show({ begin, end }) {
    const length = Math.round(Math.max(Math.min(end - begin, this.whole.end - this.whole.begin), sizes.shortestWindow));
    this.begin = Math.round(Math.max(Math.min(begin, this.whole.end - length), this.whole.begin));
    this.end = this.begin + length;
  }

  get names() {
    return namesWidth(this.width);
  }

  get columns() {
    return Math.max(this.width - this.names, 1);
  }

  get timePerPixel() {
    return (this.end - this.begin) / this.columns;
  }

  get visibleLanes() {
    return this.lanes.filter((lane) => this.y(lane) + lane.height > 0 && this.y(lane) < this.height);
  }

  /** What has to be known to draw it.
   * @returns {View} */
  get view() {
    const lanes = this.visibleLanes;
    const [first, last] = [lanes[0], lanes[lanes.length - 1]].map((lane = this.lanes[0]) =>
      ({ rank: lane ? lane.rank : 0, thread: lane && 'thread' in lane ? lane.thread : 2 ** 32 - 1 }));
    return { begin: this.begin, end: this.end, first, last, columns: this.columns };
  }

  /** @param {number} time */
  x(time) {
    return this.names + (time - this.begin) / this.timePerPixel;
  }

  /** @param {number} time */
  clippedX(time) {
    return Math.min(Math.max(this.x(time), this.names), this.width);
  }

  /** @param {number} x */
  timeAt(x) {
    return this.begin + (x - this.names) * this.timePerPixel;
  }

  /** From where a rank that died was not seen. It often dies as the trace ends, so the mark has a least width.
   * @param {Row} row */
  deathX({ fault }) {
    if (!fault || fault.time === undefined || fault.time > this.end) return Infinity;
    return Math.min(this.clippedX(fault.time), this.x(this.whole.end) - sizes.death);
  }

  /** @param {Lane} lane */
  y(lane) {
    return lane.top - this.scroll;
  }

  /** Where a level lies, or the strip if that level is not shown.
   * @param {Row} row @param {number} level */
  band(row, level) {
    const isShown = level === sampleLevel ? row.showsSamples : level < row.shownLevels;
    if (!isShown) return { top: this.y(row), height: sizes.strip };
    const above = level === sampleLevel ? row.shownLevels : level;
    return { top: this.y(row) + sizes.strip + above * sizes.level + 1, height: sizes.level - 1 };
  }

  /** Null in the strip.
   * @param {Row} row @param {number} y */
  levelAt(row, y) {
    const level = Math.floor((y - this.y(row) - sizes.strip) / sizes.level);
    if (level < 0) return null;
    return level < row.shownLevels ? level : sampleLevel;
  }

  /** @param {number} y */
  laneAt(y) {
    return y < sizes.ruler ? undefined : this.lanes.find((lane) => y >= this.y(lane) && y < this.y(lane) + lane.height);
  }

  /** @param {ThreadId} thread */
  rowOf(thread) {
    return this.threadsByKey.get(threadKey(thread));
  }
}
