// A stretch of the timeline, unpacked from what timeline_data.cpp wrote.
import { shareOf } from './format.js';
import { colours } from './theme.js';

export const sampleLevel = -1;

/** The index among periods that are in order and do not overlap.
 * @param {Period[]} periods @param {number} time */
export function firstEndingAfter(periods, time) {
  let low = 0;
  for (let high = periods.length; low < high;) {
    const middle = (low + high) >> 1;
    if (periods[middle].end > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The one at that time, or else the nearest within reach.
 * @template {Period} Item @param {Item[]} periods @param {number} time @returns {Item | undefined} */
export function nearest(periods, time, reach = 0) {
  const at = firstEndingAfter(periods, time);
  const [before, after] = [periods[at - 1], periods[at]];
  const [since, until] = [before ? time - before.end : Infinity, after ? after.begin - time : Infinity];
  if (until <= 0 || (until <= reach && until < since)) return after;
  return since <= reach ? before : undefined;
}

/** @param {ThreadId} thread */
export function threadKey({ rank, thread }) {
  return `${rank} ${thread}`;
}

/** @param {number[]} numbers @returns {Message} */
export function unpackMessage([rank, thread, toRank, toThread, sent, length, completed, posted, bytes, tag]) {
  const received = sent + length;
  const [from, to] = [{ rank, thread }, { rank: toRank, thread: toThread }];
  return { from, to, sent, received, completed: sent + completed, posted: received - posted, bytes, tag };
}

/** Each item's first number is its time, counted from the last item's.
 * @template Item @param {string} text @param {number} size
 * @param {(time: number, numbers: number[], at: number) => Item} make */
function unpackList(text, size, make) {
  const numbers = JSON.parse(`[${text}]`);
  let time = 0;
  return Array.from({ length: numbers.length / size }, (_, at) => make(time += numbers[at * size], numbers, at * size));
}

// One thread's part of a stretch. It has either all its slices, or bins and the longer slices.
export class Track {
  /** @param {TrackData} packed @param {Row} row @param {Label[]} labels @param {(Frame | null)[]} frames */
  constructor({ levels, samples, bins, shares = '' }, row, labels, frames) {
    this.isSummary = bins !== undefined;
    /** @type {Slice[][]} */
    this.levels = levels.map((text) => unpackList(text, 4, (begin, numbers, at) =>
      ({ begin, end: begin + numbers[at + 1], label: labels[numbers[at + 2]], frame: frames[numbers[at + 3]] })));
    /** @type {Sample[]} */
    this.samples = unpackList(samples, 4, (begin, numbers, at) =>
      ({ begin, end: begin, weight: numbers[at + 1], frame: frames[numbers[at + 2]], isBlocked: numbers[at + 3] > 0 }));
    /** What fills the thread's strip.
     * @type {Piece[]} */
    this.pieces = bins === undefined ? this.innermostPieces(row) : unpackList(bins, 3, (begin, numbers, at) => ({
      begin,
      end: begin + numbers[at + 1],
      label: labels[numbers[at + 2]],
      shares: colours.map((_, colour) => shareOf(shares, at / 3 * colours.length + colour)),
    }));
  }

  /** @param {Row} row */
  innermostPieces(row) {
    const pure = colours.map((_, only) => colours.map((__, colour) => Number(colour === only)));
    /** @type {Piece[]} */
    const pieces = [];
    const next = this.levels.map(() => 0);
    /** @param {Period & {label: Label | null}} outer @param {number} level Of the slices in it. */
    const fill = ({ begin, end, label }, level) => {
      const inner = this.levels[level] || [];
      /** @param {number} until */
      const fillUntil = (until) => {
        if (until > begin && label) pieces.push({ begin, end: until, label, shares: pure[label.colour] });
      };
      while (next[level] < inner.length && (level === 0 || inner[next[level]].end <= end)) {
        const slice = inner[next[level]++];
        fillUntil(slice.begin);
        fill(slice, level + 1);
        begin = Math.max(begin, slice.end);
      }
      fillUntil(end);
    };
    fill({ begin: row.begin, end: row.end, label: row.outside }, 0);
    return pieces;
  }

  /** @param {number} level @returns {(Slice | Sample)[]} */
  itemsOn(level) {
    return level === sampleLevel ? this.samples : this.levels[level] || [];
  }

  /** The level of the innermost slice there, or -1.
   * @param {number} time */
  depthAt(time, reach = 0) {
    let level = this.levels.length - 1;
    while (level >= 0 && !nearest(this.levels[level], time, reach)) level--;
    return level;
  }
}

export class Stretch {
  /** @param {StretchData} packed @param {Label[]} labels */
  constructor(packed, labels) {
    this.begin = packed.begin;
    this.end = packed.end;
    this.grains = packed.grains;
    this.hasAllMessages = packed.hasAllMessages;
    this.labels = labels;
    this.packed = new Map(packed.tracks.map((track) => [threadKey(track), track]));
    /** @type {Map<Row, Track>} */
    this.tracks = new Map();
    this.messages = packed.messages.map(unpackMessage).sort((one, other) => one.sent - other.sent);
    this.counters = new Map(packed.counters.map(({ rank, label, points }) => [`${rank} ${label}`,
      points.map(([begin, low, high, last], at) =>
        ({ begin, end: at + 1 < points.length ? points[at + 1][0] : this.end, low, high, last }))]));
    /** @type {(Frame | null)[]} */
    this.frames = [null];
    const numbers = JSON.parse(`[${packed.frames}]`);
    for (let at = 0; at < numbers.length; at += 2) {
      const [siteId, name, place, owner] = packed.sites[numbers[at + 1]];
      this.frames.push({ caller: this.frames[numbers[at]], name, place, siteId, owner });
    }
  }

  /** Only the rows that are looked at get unpacked.
   * @param {Row} row */
  track(row) {
    const track = this.tracks.get(row) ||
      new Track(this.packed.get(threadKey(row)) || { ...row, levels: [], samples: '' }, row, this.labels, this.frames);
    this.tracks.set(row, track);
    return track;
  }

  /** @param {Counter} counter @returns {Step[]} */
  stepsOf({ rank, label }) {
    return this.counters.get(`${rank} ${label}`) || [];
  }

  /** @param {Period} period */
  covers({ begin, end }) {
    return this.begin <= begin && end <= this.end;
  }

  get hasAll() {
    return this.hasAllMessages && Object.values(this.grains).every((grain) => grain === 0);
  }
}
