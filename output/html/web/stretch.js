// A stretch of the timeline, unpacked from what timeline_data.cpp wrote.
/* global colours */
/* exported Stretch, firstEndingAfter */
'use strict';

// The index among spans that are in order and do not overlap.
function firstEndingAfter(spans, time) {
  let low = 0;
  for (let high = spans.length; low < high;) {
    const middle = (low + high) >> 1;
    if (spans[middle].end > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

function spanAt(spans, time) {
  const span = spans[firstEndingAfter(spans, time)];
  return span && span.begin <= time ? span : null;
}

// One thread's part of a stretch. It has either all its slices, or bins and the longer slices.
class Track {
  constructor(packed, row, stretch, labels) {
    this.row = row;
    this.isSummary = 'shares' in packed;
    this.slices = [];
    this.levels = [];
    for (let at = 0, begin = 0; at < packed.slices.length; at += 4) {
      begin += packed.slices[at];
      const slice = { begin, end: begin + packed.slices[at + 1], label: labels[packed.slices[at + 3]] };
      const level = packed.slices[at + 2];
      while (this.levels.length <= level) this.levels.push([]);
      this.levels[level].push(slice);
      this.slices.push(slice);
    }
    // What fills the thread's strip: spans with the share of each colour.
    this.pieces = this.isSummary ? Track.unpackBins(packed, stretch, labels) : this.innermostPieces();
  }

  static unpackBins({ shares, longest }, { begin, binWidth }, labels) {
    const share = (code) => (code >= 97 ? code - 71 : code - 65) / 50;
    return longest.map((label, bin) => ({
      begin: begin + bin * binWidth,
      end: begin + (bin + 1) * binWidth,
      label: labels[label],
      shares: colours.map((_, colour) => share(shares.charCodeAt(bin * colours.length + colour))),
    }));
  }

  innermostPieces() {
    const pure = colours.map((_, only) => colours.map((__, colour) => Number(colour === only)));
    const pieces = [];
    const open = [{ end: this.row.end, label: this.row.outside }];
    let time = this.row.begin;
    const fillUntil = (end) => {
      const { label } = open[open.length - 1];
      if (end > time && label) pieces.push({ begin: time, end, label, shares: pure[label.colour] });
      time = Math.max(time, end);
    };
    const closeUntil = (moment) => {
      for (; open.length > 1 && open[open.length - 1].end <= moment; open.pop()) fillUntil(open[open.length - 1].end);
    };
    for (const slice of this.slices) {
      closeUntil(slice.begin);
      fillUntil(slice.begin);
      open.push(slice);
    }
    closeUntil(Infinity);
    fillUntil(this.row.end);
    return pieces;
  }

  pieceAt(time) {
    return spanAt(this.pieces, time);
  }

  // From the outermost in.
  slicesAt(time) {
    return this.levels.map((level) => spanAt(level, time)).filter(Boolean);
  }

  sliceAfter(time) {
    const outermost = this.levels[0] || [];
    return outermost[firstEndingAfter(outermost, time)];
  }
}

class Stretch {
  constructor(packed, rows, labels) {
    const { begin, end, binWidth, sliceFloor, messageFloor } = packed;
    Object.assign(this, { begin, end, binWidth, sliceFloor, messageFloor });
    this.tracks = packed.rows.map((track, id) => new Track(track, rows[id], this, labels));
    this.messages = packed.messages.map(([sent, length, from, to, bytes, tag]) =>
      ({ sent, received: sent + length, from: rows[from], to: rows[to], bytes, tag }));
    this.messages.sort((one, other) => one.sent - other.sent);
  }

  covers({ begin, end }) {
    return this.begin <= begin && end <= this.end;
  }
}
