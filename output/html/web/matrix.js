// The communication matrix: senders down, receivers across.
import { byId, inputById } from './elements.js';
import { counted, formatBytes, formatCount } from './format.js';
import { Grid } from './grid.js';
import { ink, mix, mpiColour } from './theme.js';

const matrixMargin = 56;

class MatrixChart {
  /** @param {MatrixData} matrix */
  constructor({ first, last, step, cells }) {
    this.title = 'Messages from each rank to each other';
    this.first = first;
    this.last = last;
    this.step = step;
    this.cells = cells.map(([from, to, count, bytes, unmatched, unmatchedBytes]) =>
      ({ from, to, count: count + unmatched, bytes: bytes + unmatchedBytes, unmatched, unmatchedBytes }));
    this.columns = this.rows = Math.floor((last - first) / step) + 1;
  }

  /** @param {number} group */
  ranksOf(group) {
    const low = this.first + group * this.step;
    const high = Math.min(low + this.step - 1, this.last);
    return low === high ? `rank ${low}` : `ranks ${low}-${high}`;
  }

  /** @param {number} to @param {number} from */
  describe(to, from) {
    const cell = this.cells.find((one) => one.from === from && one.to === to);
    return [`From ${this.ranksOf(from)} to ${this.ranksOf(to)}`,
      cell ? `${counted(cell.count, 'message')}, ${formatBytes(cell.bytes)}` : 'No message',
      cell && cell.unmatched > 0 ?
        `Of these, ${formatCount(cell.unmatched)} found no receive (${formatBytes(cell.unmatchedBytes)})` : ''];
  }

  /** @param {number} room */
  place(room) {
    const side = Math.min(72, Math.floor(Math.min(640, room - matrixMargin - 2) / this.rows)) || 1;
    return { x: matrixMargin, y: matrixMargin, width: side * this.rows, height: side * this.rows };
  }

  /** @param {CanvasRenderingContext2D} context @param {import('./grid.js').Box} box */
  paint(context, box) {
    const side = box.width / this.rows;
    const measure = inputById('matrix-measure').value === 'bytes' ? 'bytes' : 'count';
    const format = measure === 'bytes' ? formatBytes : formatCount;
    const most = this.cells.reduce((high, cell) => Math.max(high, cell[measure]), 0);
    const filled = side > 3 ? side - 1 : side;
    context.textAlign = 'center';
    context.strokeStyle = ink.line;
    context.strokeRect(box.x - 0.5, box.y - 0.5, box.width + 1, box.height + 1);
    for (const cell of this.cells) {
      const [x, y] = [box.x + cell.to * side, box.y + cell.from * side];
      const strength = 0.15 + 0.85 * cell[measure] / Math.max(most, 1);
      context.fillStyle = mix(ink.paper, mpiColour.strong, strength);
      context.fillRect(x, y, filled, filled);
      context.strokeStyle = ink.path;
      context.lineWidth = side > 12 ? 3 : 1;
      if (cell.unmatched > 0) context.strokeRect(x + 1, y + 1, side - 3, side - 3);
      context.fillStyle = strength > 0.7 ? '#fff' : ink.text;
      if (side >= 56) context.fillText(format(cell[measure]), x + side / 2, y + side / 2);
    }
    this.paintAxes(context, side);
    byId('matrix-note').textContent = `Point-to-point messages. The strongest cell holds ${format(most)}.` +
      (this.cells.some((cell) => cell.unmatched > 0) ? ' A red frame marks sends that found no receive.' : '') +
      (this.step > 1 ? ` Summary: each row and column adds up ${this.step} ranks.` : '');
  }

  /** @param {CanvasRenderingContext2D} context @param {number} side */
  paintAxes(context, side) {
    context.fillStyle = ink.faint;
    context.fillText('to rank', matrixMargin + this.rows * side / 2, matrixMargin - 28);
    context.fillText('from rank', matrixMargin / 2, matrixMargin - 28);
    for (let group = 0; group < this.rows; group += Math.ceil(40 / side)) {
      const middle = matrixMargin + (group + 0.5) * side;
      context.fillText(String(this.first + group * this.step), middle, matrixMargin - 10);
      context.fillText(String(this.first + group * this.step), matrixMargin / 2, middle);
    }
  }
}

const matrixGrid = new Grid(byId('matrix-cells'));
byId('matrix-measure').addEventListener('change', () => matrixGrid.draw());

/** @param {MatrixData | null} matrix */
export function showMatrix(matrix) {
  byId('matrix').hidden = false;
  byId('matrix-measure').hidden = !matrix;
  byId('matrix-note').textContent = 'No point-to-point message was recorded.';
  matrixGrid.show(matrix && new MatrixChart(matrix));
}
