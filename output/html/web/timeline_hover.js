// What the tooltip says about a point of the timeline.
/* global colours, sizes, counted, firstEndingAfter, formatBytes, formatMoment, formatShare, formatTime */
/* exported describePoint, sliceAtPoint */
'use strict';

function isNear({ x0, y0, x1, y1 }, x, y) {
  const along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / (Math.hypot(x1 - x0, y1 - y0) ** 2 || 1);
  const part = Math.min(Math.max(along, 0), 1);
  return Math.hypot(x0 + part * (x1 - x0) - x, y0 + part * (y1 - y0) - y) < 3;
}

function describeMessage({ from, to, bytes, tag, sent, received }) {
  return [`Message from rank ${from.rank} to rank ${to.rank}`,
    `${formatBytes(bytes)}, tag ${tag}, ${formatTime(received - sent)} from send to receipt`];
}

// In a strip, the innermost.
function sliceAtPoint(layout, x, y) {
  const row = layout.rowAt(layout.threads, y);
  if (!row) return undefined;
  const slices = layout.stretch.tracks[row.id].slicesAt(layout.timeAt(x));
  const level = Math.floor((y - layout.y(row) - sizes.strip) / sizes.level);
  return slices[level < 0 ? slices.length - 1 : level];
}

function describeBin(bin) {
  const parts = bin.shares.map((share, colour) => share > 0 && `${colours[colour].name} ${formatShare(share)}`)
    .filter(Boolean);
  if (parts.length === 0) return [];
  return [`Summary of ${formatTime(bin.end - bin.begin)}`, parts.join(', '), `Longest in it: ${bin.label.name}`,
    bin.label.site];
}

// A slice keeps its true length. Only of what ends exactly with the page is that not known.
function describeTiming({ begin, end }, whole) {
  const bound = begin === whole.begin || end === whole.end ? 'at least ' : '';
  const shown = Math.min(end, whole.end) - Math.max(begin, whole.begin);
  return `${bound}${formatTime(end - begin)} from ${formatMoment(begin, (end - begin) / 100)} s` +
    (shown < end - begin ? `, of which ${formatTime(shown)} is on this page` : '');
}

function describeThread(layout, row, x, y) {
  if (x >= layout.deathX(row)) {
    const { word, how, where } = row.fault;
    return [`Rank ${row.rank} ${word}`, how && `It ${how}`, `Last seen ${where}`];
  }
  const time = layout.timeAt(x);
  const track = layout.stretch.tracks[row.id];
  const piece = y < layout.y(row) + sizes.strip ? track.pieceAt(time) : null;
  if (piece && track.isSummary) return describeBin(piece);
  const slice = sliceAtPoint(layout, x, y);
  if (slice) return [slice.label.name, slice.label.site, describeTiming(slice, layout.whole)];
  if (!piece) return [];
  const next = track.sliceAfter(time);
  return [piece.label.name, next && `before ${next.label.name}`, next && next.label.site,
    describeTiming(piece, layout.whole)];
}

function describeCounter({ name, rank, steps, samplesPerPoint }, time) {
  const step = steps[firstEndingAfter(steps, time)];
  if (!step || step.begin > time) return [];
  return [name, samplesPerPoint === 1 ? String(step.last) :
    `Summary of up to ${samplesPerPoint} samples: ${step.low} to ${step.high}, last ${step.last}`, `rank ${rank}`];
}

function describePoint(layout, arrows, x, y) {
  if (x < sizes.names || y < sizes.ruler) return [];
  const counter = layout.rowAt(layout.counters, y);
  if (counter) return describeCounter(counter, layout.timeAt(x));
  const row = layout.rowAt(layout.strips, y);
  const lines = row ? describeThread(layout, row, x, y) : [];
  if (lines.length > 0) {
    lines.push(row.isGroup ? `ranks ${row.rank}-${row.lastRank}, ${counted(row.threads, 'thread')}` :
      `rank ${row.rank} thread ${row.thread} ${row.name}`);
  }
  const arrow = arrows.find((one) => isNear(one, x, y));
  return arrow ? [...lines, ...describeMessage(arrow.message)] : lines;
}
