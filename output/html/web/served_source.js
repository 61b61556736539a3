// The timeline of `hpctrace view`: each window is fetched at the detail that its pixels can show.
import { ask } from './server.js';
import { Stretch } from './stretch.js';
import { unpackLabels } from './timeline_layout.js';

const stretchesKept = 12;

/** @param {ThreadId} one @param {ThreadId} other */
function isNotAfter(one, other) {
  return (one.rank - other.rank || one.thread - other.thread) <= 0;
}

export class ServedSource {
  /** @param {OutlineData} outline */
  constructor(outline) {
    this.outline = outline;
    this.labels = unpackLabels(outline);
    this.searchCaveat = '';
    this.empty = new Stretch({
      begin: 0, end: 0, grains: { slices: 0, bins: 0, samples: 0, counters: 0 }, hasAllMessages: true,
      tracks: [], messages: [], counters: [], frames: '', sites: [],
    }, this.labels);
    /** The latest first.
     * @type {{view: View, stretch: Stretch}[]} */
    this.fetched = [];
    /** @type {Promise<boolean> | null} */
    this.pending = null;
  }

  /** Those that have all of the view, at whatever detail.
   * @param {View} wanted */
  around(wanted) {
    return this.fetched.filter(({ view, stretch }) =>
      stretch.covers(wanted) && isNotAfter(view.first, wanted.first) && isNotAfter(wanted.last, view.last));
  }

  /** @param {View} wanted */
  enoughFor(wanted) {
    return this.around(wanted).find(({ view, stretch }) =>
      stretch.hasAll || (view.end - view.begin === wanted.end - wanted.begin && view.columns >= wanted.columns - 20));
  }

  /** @param {View} view */
  has(view) {
    return this.enoughFor(view) !== undefined;
  }

  /** @param {View} view */
  bestFor(view) {
    const best = this.enoughFor(view) || this.around(view)[0] || this.fetched[0];
    return best ? best.stretch : this.empty;
  }

  /** @param {Stretch} stretch @param {Row | Counter} lane */
  knows(stretch, lane) {
    const entry = this.fetched.find((one) => one.stretch === stretch);
    if (!entry || !('thread' in lane)) return entry !== undefined;
    return isNotAfter(entry.view.first, lane) && isNotAfter(lane, entry.view.last);
  }

  /** One question at a time, so that a drag does not queue up hundreds. False if it failed.
   * @param {View} view */
  fetch(view) {
    const { begin, end, first, last, columns } = view;
    this.pending = this.pending || ask('stretch', {
      from: begin, to: end, columns,
      rank: first.rank, thread: first.thread, lastRank: last.rank, lastThread: last.thread,
    }).then((packed) => {
      this.pending = null;
      if (!packed) return false;
      this.fetched = [{ view, stretch: new Stretch(packed, this.labels) }, ...this.fetched.slice(0, stretchesKept)];
      return true;
    });
    return this.pending;
  }

  /** @param {Stretch} stretch */
  countersOf(stretch) {
    return stretch;
  }

  remedy() {
    return 'Zoom in for more detail.';
  }

  /** @param {number[]} labels @returns {Promise<InstanceData | null>} */
  findLongest(labels) {
    return ask('longest', {}, labels.join());
  }

  /** @param {number[]} labels @param {Cursor} after @returns {Promise<InstanceData | null>} */
  findNext(labels, { rank, thread, level, time }) {
    return ask('next', { rank, thread, level, time }, labels.join());
  }
}
