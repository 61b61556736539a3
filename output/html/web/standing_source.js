// The timeline of a page that stands alone: all that there is, is in the page.
import { Stretch } from './stretch.js';
import { unpackLabels } from './timeline_layout.js';

/** The order in which a search goes through the run.
 * @param {Cursor} one @param {Cursor} other */
function compareCursors(one, other) {
  return one.rank - other.rank || one.time - other.time || one.thread - other.thread || one.level - other.level;
}

export class StandingSource {
  /** @param {NonNullable<StandingPage['timeline']>} timeline */
  constructor({ outline, stretches, longest }) {
    this.outline = outline;
    this.labels = unpackLabels(outline);
    this.stretches = stretches.map((packed) => new Stretch(packed, this.labels));
    this.longest = longest;
  }

  /** @param {View} view */
  bestFor(view) {
    return this.stretches.filter((stretch) => stretch.covers(view))
      .reduce((best, stretch) => (stretch.grains.slices <= best.grains.slices ? stretch : best), this.stretches[0]);
  }

  has() {
    return true;
  }

  knows() {
    return true;
  }

  async fetch() {
    return false;
  }

  countersOf() {
    return this.stretches[0];
  }

  /** @param {string} from @param {string} to */
  remedy(from, to) {
    return `For more detail, use hpctrace view, or run the report with --from ${from} --to ${to}.`;
  }

  /** @param {number[]} labels */
  async findLongest(labels) {
    const wanted = new Set(labels);
    return this.longest.filter(({ label }) => wanted.has(label))
      .sort((one, other) => (other.end - other.begin) - (one.end - one.begin))[0] || null;
  }

  /** @param {number[]} labels @param {Cursor} after @param {Row[]} rows @returns {Promise<InstanceData | null>} */
  async findNext(labels, after, rows) {
    const wanted = new Map(labels.map((label) => [this.labels[label], label]));
    /** @type {(Cursor & InstanceData)[]} */
    const found = [];
    for (const row of rows.filter(({ rank }) => rank >= after.rank)) {
      if (found.length > 0 && row.rank > found[0].rank) break;
      const { rank, thread } = row;
      for (const [level, slices] of this.stretches.flatMap((stretch) => [...stretch.track(row).levels.entries()])) {
        const slice = slices.find(({ label, begin }) =>
          wanted.has(label) && compareCursors({ rank, thread, level, time: begin }, after) > 0);
        if (!slice) continue;
        found.push({ ...slice, rank, thread, level, time: slice.begin, label: Number(wanted.get(slice.label)) });
      }
    }
    return found.sort(compareCursors)[0] || null;
  }

  get searchCaveat() {
    const isWhole = this.stretches[0].grains.slices === 0 && !this.outline.lacksThreads;
    return isWhole ? '' : 'This page lacks some slices, and the search skips them. hpctrace view has all.';
  }
}
