// Draws one frame of the timeline. Its cost is bounded by the pixels and by what the page holds, not by the trace.
import { fitted } from './elements.js';
import { ownerColour } from './flame.js';
import { formatMoment, isDeviceStream } from './format.js';
import { firstEndingAfter, sampleLevel } from './stretch.js';
import { colours, ink, mix, unrecordedColour } from './theme.js';
import { sizes } from './timeline_layout.js';
import { counterValue, sampleName } from './timeline_words.js';

const mostArrows = 1000;

export class TimelinePainter {
  /** @param {CanvasRenderingContext2D} context @param {import('./timeline_layout.js').TimelineLayout} layout
   * @param {import('./stretch.js').Stretch} stretch */
  constructor(context, layout, stretch) {
    this.context = context;
    this.layout = layout;
    this.stretch = stretch;
  }

  /** @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height */
  fill(colour, x, y, width, height) {
    this.context.fillStyle = colour;
    this.context.fillRect(x, y, width, height);
  }

  /** @param {string} text @param {number} x @param {number} y @param {number} room */
  write(text, x, y, room, colour = ink.text) {
    this.context.fillStyle = colour;
    this.context.fillText(fitted(this.context, text, room), x, y);
  }

  /** @param {Row} row */
  drawThread(row) {
    const { layout } = this;
    const track = this.stretch.track(row);
    if (row.thread === 0) this.fill(ink.line, 0, layout.y(row) - sizes.gap / 2, layout.width, 1);
    this.drawStrip(track.pieces, layout.y(row));
    track.levels.slice(0, row.shownLevels).forEach((slices, level) => {
      const { top } = layout.band(row, level);
      if (top > 0 && top < layout.height) this.drawSlices(slices, top);
    });
    if (row.showsSamples) this.drawSamples(track.samples, layout.band(row, sampleLevel).top);
    if (layout.deathX(row) < layout.width) this.drawDeath(row);
  }

  /** The trace does not say when it died, so the time since it was last seen is a gap, with a mark at its end.
   * @param {Row} row */
  drawDeath(row) {
    const { layout } = this;
    const [left, top] = [layout.deathX(row), layout.y(row)];
    this.fill(ink.paper, left, top, layout.width - left, row.height + 1);
    this.fill(unrecordedColour.strong, left, top, layout.width - left, sizes.strip);
    this.fill(ink.fault, layout.x(layout.whole.end) - sizes.death, top, sizes.death, row.height);
  }

  /** For each column of pixels, the share of each colour.
   * @param {Piece[]} pieces */
  sharesByColumn(pieces) {
    const { begin, end, columns, timePerPixel } = this.layout;
    const sums = new Float32Array(columns * colours.length);
    for (let index = firstEndingAfter(pieces, begin); index < pieces.length && pieces[index].begin < end; index++) {
      const { shares } = pieces[index];
      const left = Math.max((pieces[index].begin - begin) / timePerPixel, 0);
      const right = Math.min((pieces[index].end - begin) / timePerPixel, columns);
      for (let column = Math.floor(left); column < right; column++) {
        const part = Math.min(right, column + 1) - Math.max(left, column);
        for (let colour = 0; colour < shares.length; colour++) {
          sums[column * shares.length + colour] += part * shares[colour];
        }
      }
    }
    return sums;
  }

  /** The colours of a column are stacked, so that what is too short to see still counts.
   * @param {Piece[]} pieces @param {number} top */
  drawStrip(pieces, top) {
    const { columns, names } = this.layout;
    const sums = this.sharesByColumn(pieces);
    const heights = new Float32Array(columns);
    const layers = colours.map((_, colour) => Uint8Array.from(heights, (__, column) =>
      Math.round(sizes.strip * (heights[column] += sums[column * colours.length + colour]))));
    for (let colour = colours.length - 1; colour >= 0; colour--) {
      const layer = layers[colour];
      const shows = (/** @type {number} */ column) => layer[column] > (colour > 0 ? layers[colour - 1][column] : 0);
      this.context.fillStyle = colours[colour].strong;
      for (let left = 0, right = 1; left < columns; left = right++) {
        if (!shows(left)) continue;
        while (right < columns && layer[right] === layer[left]) right++;
        this.context.fillRect(names + left, top + sizes.strip - layer[left], right - left, layer[left]);
      }
    }
  }

  /** @param {Slice[]} slices @param {number} top */
  drawSlices(slices, top) {
    const { layout } = this;
    let index = firstEndingAfter(slices, layout.begin);
    while (index < slices.length && slices[index].begin < layout.end) {
      const { begin, end, label } = slices[index];
      const left = layout.clippedX(begin);
      const width = layout.clippedX(end) - left;
      this.fill(colours[label.colour].pale, left, top, Math.max(width - (width > 4 ? 1 : 0), 1), sizes.level - 1);
      if (width > 40) this.write(label.name, left + 3, top + sizes.level / 2, width - 6);
      index = Math.max(index + 1, width < 1 ? firstEndingAfter(slices, layout.timeAt(left + 1)) : 0);
    }
  }

  /** A mark for each. The name stands at the first of a run of samples in one function.
   * @param {Sample[]} samples @param {number} top */
  drawSamples(samples, top) {
    const { layout } = this;
    const [from, to] = [layout.begin - 1, layout.end].map((time) => firstEndingAfter(samples, time));
    for (let first = from, next = from; first < to; first = next) {
      const name = sampleName(samples[first]);
      while (next < to && sampleName(samples[next]) === name) next++;
      const left = layout.x(samples[first].begin);
      const room = (next < to ? layout.x(samples[next].begin) : layout.width) - left - 8;
      for (let at = first; at < next; at++) {
        const height = at === first ? sizes.level - 2 : 2;
        const { strong } = samples[at].isBlocked ? unrecordedColour : ownerColour(samples[at].frame || {});
        this.fill(strong, layout.x(samples[at].begin) - 1, top + sizes.level - 2 - height, 2, height);
      }
      if (room > 34) this.write(name, left + 4, top + 5, room, ink.faint);
    }
  }

  /** @param {Counter} counter @param {Step[]} all */
  drawCounter(counter, all) {
    const { layout } = this;
    const steps = all.filter(({ begin, end }) => end >= layout.begin && begin <= layout.end);
    const least = steps.reduce((low, step) => Math.min(low, step.low), 0);
    const most = steps.reduce((high, step) => Math.max(high, step.high), 0);
    /** @param {number} value */
    const y = (value) => layout.y(counter) + (counter.height - 2) * (1 - (value - least) / (most - least || 1));
    for (const { begin, end, low, high } of steps) {
      const left = layout.clippedX(begin);
      const width = Math.max(layout.clippedX(end) - left, 1);
      this.fill(mix(ink.paper, ink.text, 0.15), left, y(0), width, y(low) - y(0));
      this.fill(ink.faint, left, y(high), width, y(low) - y(high) + 2);
    }
    if (steps.length === 0) return;
    this.write(`up to ${counterValue(counter, most)}`, layout.names + 3, layout.y(counter) + 12, 200, ink.faint);
  }

  // Returns the arrows drawn, and how many messages they stand for.
  drawMessages() {
    const { context, layout } = this;
    const inWindow = this.stretch.messages.filter((one) => one.received >= layout.begin && one.sent <= layout.end);
    /** @type {Arrow[]} */
    const arrows = [];
    for (let at = 0; at < inWindow.length; at += Math.max(inWindow.length / mostArrows, 1)) {
      const message = inWindow[Math.floor(at)];
      const [from, to] = [layout.rowOf(message.from), layout.rowOf(message.to)];
      if (!from || !to) continue;
      const [y0, y1] = [from, to].map((row) => layout.y(row) + sizes.strip / 2);
      arrows.push({ message, x0: layout.x(message.sent), y0, x1: layout.x(message.received), y1 });
    }
    context.globalAlpha = Math.min(Math.max(15 / arrows.length, 0.08), 0.9);
    context.strokeStyle = context.fillStyle = ink.text;
    context.lineWidth = 1;
    for (const { x0, y0, x1, y1 } of arrows) {
      const angle = Math.atan2(y1 - y0, x1 - x0);
      context.beginPath();
      context.moveTo(x0, y0);
      context.lineTo(x1, y1);
      context.stroke();
      if (Math.hypot(x1 - x0, y1 - y0) < 8) continue;
      context.beginPath();
      context.moveTo(x1, y1);
      for (const side of [-0.4, 0.4]) context.lineTo(x1 - 8 * Math.cos(angle + side), y1 - 8 * Math.sin(angle + side));
      context.fill();
    }
    context.globalAlpha = 1;
    return { arrows, messages: inWindow.length };
  }

  /** @param {Span[]} segments */
  drawCriticalPath(segments) {
    const { layout } = this;
    const shown = segments.flatMap((segment) => {
      const row = segment.end >= layout.begin && segment.begin <= layout.end && layout.rowOf(segment);
      return row ? [{ ...segment, y: layout.y(row) - 3 }] : [];
    });
    shown.forEach(({ begin, end, y }, index) => {
      const left = layout.clippedX(begin);
      this.fill(ink.path, left, y, Math.max(layout.clippedX(end) - left, 1), 3);
      // Many steps between rows would hide the rows.
      if (index > 0 && shown.length <= 100) this.fill(ink.path, left, y + 1, 1, shown[index - 1].y - y);
    });
  }

  /** @param {Period} period @param {{top: number, height: number}} band @param {string} colour */
  drawOutline({ begin, end }, { top, height }, colour) {
    const { context, layout } = this;
    const [left, right] = [begin, end].map((time) => Math.min(Math.max(layout.x(time), 0), layout.width + 4));
    context.strokeStyle = colour;
    context.lineWidth = 2;
    context.strokeRect(left - 1, top - 1, right - left + 2, height + 2);
  }

  /** @param {Period} period */
  shade({ begin, end }) {
    const [left, right] = [begin, end].map((time) => this.layout.clippedX(time));
    this.context.globalAlpha = 0.25;
    this.fill(ink.mark, left, 0, right - left, this.layout.height);
    this.context.globalAlpha = 1;
  }

  // Last, over whatever reaches out of the rows.
  drawMargins() {
    const { layout } = this;
    const room = layout.names - 6;
    this.fill(ink.paper, 0, 0, layout.names, layout.height);
    for (const lane of layout.visibleLanes) {
      if ('thread' in lane) {
        this.drawName(lane, room);
      } else {
        this.write(lane.name, 0, layout.y(lane) + 12, room);
        this.write(`rank ${lane.rank}`, 0, layout.y(lane) + 26, room, ink.faint);
      }
    }
    this.drawRuler();
  }

  /** The numbers always show, so that no two threads look alike.
   * @param {Row} row @param {number} room */
  drawName({ rank, thread, name, fault, top, height }, room) {
    // A tall row keeps its name in sight.
    const { scroll } = this.layout;
    const y = Math.min(Math.max(top - scroll, sizes.ruler), top - scroll + height - sizes.strip);
    const remark = fault && thread === 0 ? fault.word : name;
    const brief = isDeviceStream(thread) ? `${rank}/` : `${rank}/${thread} `;
    const numbers = remark || room < 100 ? brief : `rank ${rank} thread ${thread}`;
    const colour = fault ? ink.paper : ink[thread === 0 ? 'text' : 'faint'];
    const { width } = this.context.measureText(numbers);
    if (fault) this.fill(ink.fault, 0, y, room + 2, sizes.strip);
    this.write(numbers, 2, y + sizes.strip / 2, Infinity, colour);
    this.write(remark, 2 + width, y + sizes.strip / 2, room - width, colour);
  }

  drawRuler() {
    const { layout } = this;
    this.fill(ink.paper, 0, 0, layout.width, sizes.ruler);
    this.write('seconds', 0, sizes.ruler / 2, layout.names, ink.faint);
    const least = Math.max(100 * layout.timePerPixel, 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((digit) => digit * power >= least) || 10);
    for (let tick = Math.ceil(layout.begin / step); tick * step < layout.end; tick++) {
      const x = Math.round(layout.x(tick * step));
      this.fill(ink.faint, x, 4, 1, sizes.ruler - 4);
      this.write(formatMoment(tick * step, step), x + 4, sizes.ruler / 2, 100, ink.faint);
    }
  }
}
