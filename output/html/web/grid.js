// A canvas of cells, which the pointer and the arrow keys explore alike.
import { clamp, element, onKeys, sizeCanvas } from './elements.js';
import { ink, onRestyle } from './theme.js';
import { addTooltip } from './tooltip.js';

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {object} Chart
 * @property {string} title
 * @property {number} columns
 * @property {number} rows
 * @property {(width: number) => Box} place Where the cells lie, in so much room.
 * @property {(context: CanvasRenderingContext2D, box: Box) => void} paint
 * @property {(column: number, row: number) => string[]} describe
 * @property {(column: number, row: number) => void} [choose]
 * @property {(column: number, row: number, reach: number[]) => number[]} [pick] Of the cells that share a pixel.
 */

export class Grid {
  /** @param {HTMLElement} holder */
  constructor(holder) {
    /** @type {Chart | null} */
    this.chart = null;
    this.holder = holder;
    this.box = { x: 0, y: 0, width: 1, height: 1 };
    this.cell = [0, 0];
    this.canvas = element('canvas', { tabIndex: 0 });
    this.canvas.setAttribute('role', 'application');
    this.readout = element('p', { className: 'readout' });
    this.readout.setAttribute('aria-live', 'polite');
    holder.append(this.canvas, this.readout);

    addTooltip(this.canvas, (x, y) => this.describe(this.cellAt(x, y)));
    this.canvas.addEventListener('click', ({ offsetX, offsetY }) => {
      const cell = this.cellAt(offsetX, offsetY);
      if (!cell) return;
      this.cell = cell;
      this.move(0, 0);
      this.choose();
    });
    this.canvas.addEventListener('focus', () => this.move(0, 0));
    this.canvas.addEventListener('blur', () => this.draw());
    /** @type {Record<string, () => void>} */
    const keys = { Enter: () => this.choose() };
    for (const [key, [right, down]] of Object.entries({ Left: [-1, 0], Right: [1, 0], Up: [0, -1], Down: [0, 1] })) {
      keys[`Arrow${key}`] = () => this.move(right, down);
      keys[`Shift+Arrow${key}`] = () => this.move(20 * right, 20 * down);
    }
    onKeys(this.canvas, keys);
    onRestyle(() => this.draw());
  }

  /** @param {Chart | null} chart @param {number[]} cell Where the keys begin. */
  show(chart, cell = [0, 0]) {
    this.chart = chart;
    this.cell = cell;
    this.holder.hidden = !chart;
    if (!chart) return;
    this.canvas.setAttribute('aria-label', chart.title);
    this.readout.textContent =
      `Keys: the arrows choose, faster with Shift${chart.choose ? ', and Enter goes there' : ''}.`;
    this.draw();
  }

  /** @param {number} x @param {number} y */
  cellAt(x, y) {
    const { chart, box } = this;
    if (!chart || x < box.x || y < box.y || x >= box.x + box.width || y >= box.y + box.height) return null;
    const reach = [chart.columns / box.width, chart.rows / box.height];
    const [column, row] = [(x - box.x) * reach[0], (y - box.y) * reach[1]].map(Math.floor);
    return chart.pick ? chart.pick(column, row, reach) : [column, row];
  }

  /** @param {number[] | null} cell */
  describe(cell) {
    return this.chart && cell ? this.chart.describe(cell[0], cell[1]) : [];
  }

  choose() {
    if (this.chart && this.chart.choose) this.chart.choose(this.cell[0], this.cell[1]);
  }

  /** @param {number} right @param {number} down */
  move(right, down) {
    if (!this.chart) return;
    this.cell = [clamp(this.cell[0] + right, 0, this.chart.columns - 1),
      clamp(this.cell[1] + down, 0, this.chart.rows - 1)];
    this.readout.textContent = this.describe(this.cell).filter(Boolean).join('. ');
    this.draw();
  }

  draw() {
    const { chart, holder } = this;
    if (!chart || holder.clientWidth === 0) return;
    const box = this.box = chart.place(holder.clientWidth);
    const context = sizeCanvas(this.canvas, Math.min(holder.clientWidth, box.x + box.width + 20),
      box.y + box.height + 2);
    chart.paint(context, box);
    if (!this.canvas.matches(':focus-visible')) return;
    const [width, height] = [box.width / chart.columns, box.height / chart.rows];
    context.strokeStyle = ink.text;
    context.lineWidth = 2;
    context.strokeRect(box.x + this.cell[0] * width - 1, box.y + this.cell[1] * height - 1, width + 2, height + 2);
  }
}
