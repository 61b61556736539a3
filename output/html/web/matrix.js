// The communication matrix: senders down, receivers across.
/* global byId, colours, ink, counted, formatBytes, formatCount, showTooltip, sizeCanvas */
/* exported showMatrix */
'use strict';

class Matrix {
  constructor({ first, last, step, cells }) {
    Object.assign(this, { first, last, step });
    this.cells = cells.map(([from, to, count, bytes, unmatched, unmatchedBytes]) =>
      ({ from, to, count: count + unmatched, bytes: bytes + unmatchedBytes, unmatched, unmatchedBytes }));
    this.groups = Math.floor((last - first) / step) + 1;
    this.side = Math.min(72, Math.floor(640 / this.groups));
    this.margin = 56;
    this.canvas = byId('matrix-cells');
    this.canvas.addEventListener('pointermove', (event) => showTooltip(event, this.describe(event)));
    this.canvas.addEventListener('pointerleave', (event) => showTooltip(event, []));
    byId('matrix-measure').addEventListener('change', () => this.draw());
  }

  ranksOf(group) {
    const low = this.first + group * this.step;
    const high = Math.min(low + this.step - 1, this.last);
    return low === high ? `rank ${low}` : `ranks ${low}-${high}`;
  }

  describe({ offsetX, offsetY }) {
    const [to, from] = [offsetX, offsetY].map((at) => Math.floor((at - this.margin) / this.side));
    const cell = this.cells.find((one) => one.from === from && one.to === to);
    if (!cell) return [];
    return [`From ${this.ranksOf(from)} to ${this.ranksOf(to)}`,
      `${counted(cell.count, 'message')}, ${formatBytes(cell.bytes)}`,
      cell.unmatched > 0 &&
        `Of these, ${formatCount(cell.unmatched)} found no receive (${formatBytes(cell.unmatchedBytes)})`];
  }

  draw() {
    const { side, margin, groups } = this;
    const measure = byId('matrix-measure').value;
    const format = measure === 'bytes' ? formatBytes : formatCount;
    const most = this.cells.reduce((high, cell) => Math.max(high, cell[measure]), 0);
    const context = sizeCanvas(this.canvas, margin + groups * side + 20, margin + groups * side + 1);
    context.textAlign = 'center';
    context.strokeStyle = ink.line;
    context.strokeRect(margin - 0.5, margin - 0.5, groups * side + 1, groups * side + 1);
    for (const cell of this.cells) {
      const [x, y] = [cell.to, cell.from].map((group) => margin + group * side);
      const strength = 0.15 + 0.85 * cell[measure] / Math.max(most, 1);
      context.globalAlpha = strength;
      context.fillStyle = colours.find(({ name }) => name === 'MPI').strong;
      context.fillRect(x, y, side - 1, side - 1);
      context.globalAlpha = 1;
      context.strokeStyle = ink.path;
      context.lineWidth = side > 12 ? 3 : 1;
      if (cell.unmatched > 0) context.strokeRect(x + 1, y + 1, side - 3, side - 3);
      context.fillStyle = strength > 0.6 ? ink.paper : ink.text;
      if (side >= 56) context.fillText(format(cell[measure]), x + side / 2, y + side / 2);
    }
    this.drawAxes(context);
    byId('matrix-note').textContent = `Point-to-point messages. The darkest cell holds ${format(most)}.` +
      (this.cells.some((cell) => cell.unmatched > 0) ? ' A red frame marks sends that found no receive.' : '') +
      (this.step > 1 ? ` Summary: each row and column adds up ${this.step} ranks.` : '');
  }

  drawAxes(context) {
    const { side, margin, groups } = this;
    context.fillStyle = ink.faint;
    context.fillText('to rank', margin + groups * side / 2, margin - 28);
    context.fillText('from rank', margin / 2, margin - 10);
    for (let group = 0; group < groups; group += Math.ceil(40 / side)) {
      const middle = margin + (group + 0.5) * side;
      context.fillText(this.first + group * this.step, middle, margin - 10);
      context.fillText(this.first + group * this.step, margin / 2, middle);
    }
  }
}

function showMatrix(matrix) {
  if (matrix) {
    new Matrix(matrix).draw();
  } else {
    byId('matrix-cells').hidden = byId('matrix-measure').hidden = true;
    byId('matrix-note').textContent = 'No point-to-point message was recorded.';
  }
}
