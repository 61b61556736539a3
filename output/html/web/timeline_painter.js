// Draws one frame of the timeline. Its cost is bounded by the pixels and by what the page holds, not by the trace.
/* global colours, ink, sizes, firstEndingAfter, formatMoment */
/* exported TimelinePainter */
'use strict';

const mostArrows = 1000;

class TimelinePainter {
  constructor(context, layout) {
    this.context = context;
    this.layout = layout;
  }

  fill(colour, x, y, width, height) {
    this.context.fillStyle = colour;
    this.context.fillRect(x, y, width, height);
  }

  // As much of the text as fits.
  write(text, x, y, room, colour = ink.text) {
    let shown = text.slice(0, Math.max(room / 4, 0));
    const width = this.context.measureText(shown).width;
    if (width > room || shown !== text) shown = `${shown.slice(0, shown.length * Math.min(room / width, 1) - 2)}…`;
    this.context.fillStyle = colour;
    this.context.fillText(shown, x, y);
  }

  drawRows() {
    const { layout } = this;
    for (const row of layout.strips.filter((one) => layout.isVisible(one))) {
      const track = layout.stretch.tracks[row.id];
      if (row.thread === 0) this.fill(ink.line, 0, layout.y(row) - sizes.gap / 2, layout.width, 1);
      this.drawStrip(track, layout.y(row));
      track.levels.slice(0, row.levels).forEach((slices, level) =>
        this.drawSlices(slices, layout.y(row) + sizes.strip + level * sizes.level + 1));
      if (layout.deathX(row) < layout.width) this.drawDeath(row);
    }
    layout.counters.filter((one) => layout.isVisible(one)).forEach((counter) => this.drawCounter(counter));
  }

  // The trace does not say when it died, so the time since it was last seen is a gap, with a mark at its end.
  drawDeath(row) {
    const { layout } = this;
    const [left, top] = [layout.deathX(row), layout.y(row)];
    this.fill(ink.paper, left, top, layout.width - left, row.height + 1);
    this.fill(colours.find(({ name }) => name === 'Not recorded').strong, left, top, layout.width - left, sizes.strip);
    this.fill(ink.fault, layout.x(layout.whole.end) - sizes.death, top, sizes.death, row.height);
  }

  // For each column of pixels, the share of each colour.
  sharesByColumn({ pieces }) {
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

  // The colours of a column are stacked, so that what is too short to see still counts.
  drawStrip(track, top) {
    const { columns } = this.layout;
    const sums = this.sharesByColumn(track);
    const heights = new Float32Array(columns);
    const layers = colours.map((_, colour) => Uint8Array.from(heights, (__, column) =>
      Math.round(sizes.strip * (heights[column] += sums[column * colours.length + colour]))));
    for (let colour = colours.length - 1; colour >= 0; colour--) {
      const layer = layers[colour];
      const shows = (column) => layer[column] > (colour > 0 ? layers[colour - 1][column] : 0);
      this.context.fillStyle = colours[colour].strong;
      for (let left = 0, right = 1; left < columns; left = right++) {
        if (!shows(left)) continue;
        while (right < columns && layer[right] === layer[left]) right++;
        this.context.fillRect(sizes.names + left, top + sizes.strip - layer[left], right - left, layer[left]);
      }
    }
  }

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

  drawCounter(counter) {
    const { layout } = this;
    const range = counter.high - counter.low || 1;
    const y = (value) => layout.y(counter) + (counter.height - 2) * (counter.high - value) / range;
    this.fill(ink.line, 0, layout.y(counter) - sizes.gap / 2, layout.width, 1);
    for (const { begin, end, low, high } of counter.steps) {
      if (end < layout.begin || begin > layout.end) continue;
      const left = layout.clippedX(begin);
      const width = Math.max(layout.clippedX(end) - left, 1);
      this.fill(ink.line, left, y(0), width, y(low) - y(0));
      this.fill(ink.faint, left, y(high), width, y(low) - y(high) + 2);
    }
  }

  // Returns the arrows drawn, and how many messages they stand for.
  drawMessages() {
    const { context, layout } = this;
    const inWindow = layout.stretch.messages.filter((one) => one.received >= layout.begin && one.sent <= layout.end);
    const arrows = [];
    for (let at = 0; at < inWindow.length; at += Math.max(inWindow.length / mostArrows, 1)) {
      const message = inWindow[Math.floor(at)];
      const [y0, y1] = [message.from, message.to].map((row) => layout.y(row) + sizes.strip / 2);
      arrows.push({ message, x0: layout.x(message.sent), y0, x1: layout.x(message.received), y1 });
    }
    context.globalAlpha = Math.min(Math.max(15 / arrows.length, 0.12), 0.9);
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

  drawCriticalPath(segments) {
    const { layout } = this;
    const shown = segments.filter((one) => one.end >= layout.begin && one.begin <= layout.end && layout.rowOf(one));
    const y = (segment) => layout.y(layout.rowOf(segment)) - 3;
    shown.forEach((segment, index) => {
      const left = layout.clippedX(segment.begin);
      this.fill(ink.path, left, y(segment), Math.max(layout.clippedX(segment.end) - left, 1), 3);
      // Many steps between rows would hide the rows.
      if (index === 0 || shown.length > 100) return;
      this.fill(ink.path, left, y(segment) + 1, 1, y(shown[index - 1]) - y(segment));
    });
  }

  drawMark(span) {
    const { context, layout } = this;
    const row = layout.rowOf(span);
    if (!row) return;
    const left = Math.max(layout.x(span.begin), 0);
    context.strokeStyle = ink.mark;
    context.lineWidth = 2;
    context.strokeRect(left, layout.y(row), Math.min(layout.x(span.end), layout.width + 2) - left, row.height + 1);
  }

  drawChosenRange(from, to) {
    this.context.globalAlpha = 0.2;
    this.fill(ink.mark, from, 0, to - from, this.layout.height);
    this.context.globalAlpha = 1;
  }

  // Last, over whatever reaches out of the rows.
  drawFrame() {
    const { layout } = this;
    const room = sizes.names - 6;
    this.fill(ink.paper, 0, 0, sizes.names, layout.height);
    for (const row of layout.strips.filter((one) => layout.isVisible(one))) {
      const name = row.isGroup ? `ranks ${row.rank}-${row.lastRank}` :
        `rank ${row.rank} ${row.name || `thread ${row.thread}`}`;
      const middle = layout.y(row) + sizes.strip / 2;
      if (row.fault) {
        this.fill(ink.fault, 0, layout.y(row), room + 2, sizes.strip);
        this.write(row.thread === 0 ? `rank ${row.rank} ${row.fault.word}` : name, 3, middle, room - 3, ink.paper);
      } else {
        this.write(name, 0, middle, room, row.thread === 0 ? ink.text : ink.faint);
      }
    }
    for (const counter of layout.counters.filter((one) => layout.isVisible(one))) {
      this.write(counter.name, 0, layout.y(counter) + 12, room);
      this.write(`rank ${counter.rank}`, 0, layout.y(counter) + 26, room, ink.faint);
    }
    this.drawRuler();
  }

  drawRuler() {
    const { layout } = this;
    this.fill(ink.paper, 0, 0, layout.width, sizes.ruler);
    this.write('seconds', 0, sizes.ruler / 2, sizes.names, ink.faint);
    const least = Math.max(100 * layout.timePerPixel, 1);
    const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(least))).find((one) => one >= least);
    for (let tick = Math.ceil(layout.begin / step); tick * step < layout.end; tick++) {
      const x = Math.round(layout.x(tick * step));
      this.fill(ink.faint, x, 4, 1, sizes.ruler - 4);
      this.write(formatMoment(tick * step, step), x + 4, sizes.ruler / 2, 100, ink.faint);
    }
  }
}
