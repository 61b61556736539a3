// What the timeline shows, in words.
import { formatBytes, formatCount, formatMoment, formatShare, formatThread, formatTime } from './format.js';
import { firstEndingAfter, nearest } from './stretch.js';
import { colours } from './theme.js';

/** @param {Sample} sample */
export function sampleName({ frame, isBlocked }) {
  if (!frame) return isBlocked ? 'blocked' : 'unknown function';
  return isBlocked ? `blocked in ${frame.name}` : frame.name;
}

/** @param {Counter} counter @param {number} value */
export function counterValue({ isSampled, name }, value) {
  return isSampled && name.startsWith('bytes') ? formatBytes(value) : String(value);
}

/** @param {Message} message */
export function describeMessage({ from, to, bytes, tag, sent, received }) {
  return [`Message from rank ${from.rank} to rank ${to.rank}`,
    `${formatBytes(bytes)}, tag ${tag}, ${formatTime(received - sent)} from send to receipt`];
}

/** A slice keeps its true length. Only of what ends exactly with the page is that not known.
 * @param {Period} period @param {Period} whole @param {number} precision */
function describeTiming({ begin, end }, whole, precision = (end - begin) / 100) {
  const bound = begin === whole.begin || end === whole.end ? 'at least ' : '';
  const shown = Math.min(end, whole.end) - Math.max(begin, whole.begin);
  const exact = precision === 1 && end - begin >= 1000 ? ` (${formatCount(end - begin)} ns)` : '';
  return `${bound}${formatTime(end - begin)}${exact} from ${formatMoment(begin, precision)} s` +
    (shown < end - begin ? `, of which ${formatTime(shown)} is on this page` : '');
}

/** Its name, its place and its time.
 * @param {Slice | Sample} item @param {Period} whole @param {number} [precision] */
export function describeItem(item, whole, precision) {
  if ('label' in item) return [item.label.name, item.label.site, describeTiming(item, whole, precision)];
  const [moment, weight] = [formatMoment(item.begin, precision || item.weight / 100), formatTime(item.weight)];
  return [sampleName(item), item.frame ? item.frame.place : '',
    item.isBlocked ? `${weight} until ${moment} s` : `A sample at ${moment} s, which stands for ${weight}`];
}

/** @param {Piece} bin */
function describeBin({ begin, end, shares, label }) {
  const parts = shares.map((share, colour) => share > 0 && `${colours[colour].name} ${formatShare(share)}`);
  return [`Summary of ${formatTime(end - begin)}`, parts.filter(Boolean).join(', '), `Longest in it: ${label.name}`,
    label.site];
}

/** @param {import('./timeline.js').Timeline} timeline @param {Row} row @param {number} x @param {number} y */
function describeThread(timeline, row, x, y) {
  const { layout } = timeline;
  if (row.fault && x >= layout.deathX(row)) {
    const { word, how, where } = row.fault;
    return [`Rank ${row.rank} ${word}`, how ? `It ${how}` : '', `Last seen ${where}`];
  }
  const time = layout.timeAt(x);
  const track = timeline.stretch.track(row);
  const piece = layout.levelAt(row, y) === null ? nearest(track.pieces, time) : undefined;
  if (piece && track.isSummary && !piece.shares.includes(1)) return describeBin(piece);
  const chosen = timeline.itemAt(x, y);
  if (chosen) return describeItem(chosen.item, layout.whole);
  if (!piece) return [];
  if (track.isSummary) return describeBin(piece);
  const [outermost = []] = track.levels;
  const next = outermost[firstEndingAfter(outermost, time)];
  return [piece.label.name, next ? `before ${next.label.name}` : '', next ? next.label.site : '',
    describeTiming(piece, layout.whole)];
}

/** @param {Counter} counter @param {Step} [step] */
function describeCounter(counter, step) {
  if (!step) return [];
  const [low, high, last] = [step.low, step.high, step.last].map((value) => counterValue(counter, value));
  return [counter.name, step.low === step.high ? last : `Summary: ${low} to ${high}, last ${last}`,
    `rank ${counter.rank}`];
}

/** @param {Arrow} arrow @param {number} x @param {number} y */
function isNear({ x0, y0, x1, y1 }, x, y) {
  const along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / (Math.hypot(x1 - x0, y1 - y0) ** 2 || 1);
  const part = Math.min(Math.max(along, 0), 1);
  return Math.hypot(x0 + part * (x1 - x0) - x, y0 + part * (y1 - y0) - y) < 3;
}

/** @param {import('./timeline.js').Timeline} timeline @param {number} x @param {number} y */
export function describePoint(timeline, x, y) {
  const { layout } = timeline;
  const lane = layout.laneAt(y);
  if (x < layout.names) return lane ? ['thread' in lane ? formatThread(lane) : lane.name] : [];
  if (lane && !('thread' in lane)) return describeCounter(lane, nearest(timeline.stepsOf(lane), layout.timeAt(x)));
  const lines = lane ? describeThread(timeline, lane, x, y) : [];
  if (lane && lines.length > 0) lines.push(formatThread(lane));
  const arrow = timeline.arrows.find((one) => isNear(one, x, y));
  return arrow ? [...lines, ...describeMessage(arrow.message)] : lines;
}

/** What the picture lacks, a clause each.
 * @param {import('./timeline.js').Timeline} timeline @param {number} messages In the window. */
export function listGaps({ stretch, source, layout, arrows, criticalPath }, messages) {
  const { grains } = stretch;
  return [
    grains.slices > 0 && `strips are averaged over up to ${formatTime(Math.max(grains.bins, layout.timePerPixel))}, ` +
      `and slices shorter than ${formatTime(grains.slices)} may be left out`,
    grains.samples > 0 && `one sample may stand for ${formatTime(grains.samples)}`,
    !stretch.hasAllMessages && 'only the slower messages are drawn',
    messages > arrows.length && `${formatCount(arrows.length)} of ${formatCount(messages)} arrows are drawn`,
    grains.counters > 0 && 'counters show the range of several values',
    criticalPath.isSummary && 'the critical path names the thread that had most of each step',
    source.outline.lacksThreads && `only ${formatCount(layout.threads.length)} threads have rows (see --ranks)`,
    source.outline.lacksCounters && `only ${formatCount(layout.counters.length)} counters have rows`,
    source.outline.lacksNames && 'there are too many names to keep all',
  ].filter(Boolean);
}
