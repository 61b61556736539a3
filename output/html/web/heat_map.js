// Ranks down and time across, in the colour of how much of that time is work.
import { byId, clamp, element } from './elements.js';
import { formatPeriod, formatShare, shareOf } from './format.js';
import { Grid } from './grid.js';
import { channelsOf, ink, mix, unrecordedColour, waitingColour, workColour } from './theme.js';
import { namesWidth } from './timeline_layout.js';

const tallestHeatMap = 256;
// Both are below every share, so that work shows where ranks share a pixel.
const notRecorded = -1;
const notRunning = -2;

/** @param {number} level From 0 for the least work to 1 for the most. */
function heatColour(level) {
  const middle = mix(ink.paper, ink.text, 0.08);
  return level < 0.5 ? mix(waitingColour.strong, middle, 2 * level) : mix(middle, workColour.strong, 2 * level - 1);
}

export class HeatMap {
  /** @param {OutlineData} outline @param {GoTo} goTo */
  constructor({ heat, begin, end }, goTo) {
    this.title = 'Share of work on each rank over time';
    this.goTo = goTo;
    this.whole = { begin, end };
    this.step = heat.step;
    this.ranks = heat.rows.map(([rank]) => rank);
    this.rows = heat.rows.length;
    this.columns = Math.max(Math.ceil((end - begin) / heat.step), 1);
    this.shares = heat.rows.map(([, letters]) => Float32Array.from({ length: this.columns }, (_, at) =>
      ({ '?': notRecorded, ' ': notRunning }[letters[at] || ' '] || shareOf(letters, at))));
    const [low, high] = this.scale();
    this.low = low;
    this.high = high;
    this.frame = element('div', { id: 'heat-window', hidden: true });
    this.grid = new Grid(byId('heat-cells'));
    byId('heat-cells').append(this.frame);
    byId('heat').hidden = this.rows === 0;
    this.grid.show(this.rows === 0 ? null : this);
  }

  // Start-up would use up the colours, so the least tenth shares one. A narrow range is not blown up.
  scale() {
    const counts = new Array(51).fill(0);
    for (const row of this.shares) row.forEach((share) => share >= 0 && counts[Math.round(50 * share)]++);
    let left = counts.reduce((sum, count) => sum + count) / 10;
    const low = Math.max(counts.findIndex((count) => (left -= count) < 0), 0) / 50;
    const high = counts.reduce((last, count, at) => (count > 0 ? at : last), 0) / 50;
    return [Math.max(Math.min(low, high - 0.3), 0), Math.max(high, 0.3)];
  }

  /** @param {number} room */
  place(room) {
    const x = namesWidth(room);
    const height = this.rows > tallestHeatMap ? tallestHeatMap :
      this.rows * clamp(Math.floor(tallestHeatMap / 2 / this.rows), 1, 14);
    return { x, y: 2, width: room - x, height };
  }

  /** The busiest of the ranks in a row of pixels, since that is the one which the others wait for.
   * @param {number} column @param {number} first @param {number} count */
  busiest(column, first, count) {
    let best = first;
    for (let row = first + 1; row < Math.min(first + count, this.rows); row++) {
      if (this.shares[row][column] > this.shares[best][column]) best = row;
    }
    return best;
  }

  /** A single row of pixels is hard to hit, so its neighbours count too.
   * @param {number} column @param {number} row @param {number[]} reach */
  pick(column, row, [, ranks]) {
    return [column, ranks < 1 ? row : this.busiest(column, Math.max(Math.floor(row - 2 * ranks), 0), 5 * ranks)];
  }

  /** @param {number} column */
  periodOf(column) {
    const begin = this.whole.begin + column * this.step;
    return { begin, end: Math.min(begin + this.step, this.whole.end) };
  }

  /** @param {number} column @param {number} row */
  describe(column, row) {
    const share = this.shares[row][column];
    const state = { [notRecorded]: 'not recorded', [notRunning]: 'not running' }[share];
    return [`Rank ${this.ranks[row]}: ${state || `${formatShare(share)} work`}`, formatPeriod(this.periodOf(column))];
  }

  /** @param {number} column @param {number} row */
  choose(column, row) {
    this.goTo({ rank: this.ranks[row], thread: 0, ...this.periodOf(column) });
  }

  /** @param {CanvasRenderingContext2D} context @param {import('./grid.js').Box} box */
  paint(context, box) {
    const lines = Math.min(this.rows, box.height);
    const palette = [ink.paper, unrecordedColour.strong,
      ...Array.from({ length: 51 }, (_, at) => heatColour(clamp((at / 50 - this.low) / (this.high - this.low), 0, 1)))]
      .map((colour) => [...channelsOf(colour), 255]);
    const image = new ImageData(this.columns, lines);
    for (let line = 0; line < lines; line++) {
      const [first, next] = [line, line + 1].map((at) => Math.floor(at * this.rows / lines));
      for (let column = 0; column < this.columns; column++) {
        const share = this.shares[this.busiest(column, first, next - first)][column];
        image.data.set(palette[2 + (share < 0 ? share : Math.round(50 * share))], 4 * (line * this.columns + column));
      }
    }
    const source = element('canvas', { width: this.columns, height: lines });
    /** @type {CanvasRenderingContext2D} */ (source.getContext('2d')).putImageData(image, 0, 0);
    context.imageSmoothingEnabled = false;
    context.drawImage(source, box.x, box.y, box.width, box.height);

    context.fillStyle = ink.faint;
    const height = box.height / this.rows;
    const stride = height < 12 ? 2 ** Math.ceil(Math.log2(20 / height)) : 1;
    for (let row = 0; row < this.rows; row += stride) {
      const y = box.y + row * height + Math.max(height / 2, 5);
      if (y + 4 < box.y + box.height) context.fillText(`rank ${this.ranks[row]}`, 0, y);
    }
    const ramp = element('i', { className: 'ramp' });
    ramp.style.background = `linear-gradient(to right, ${[0, 0.5, 1].map(heatColour).join(', ')})`;
    byId('heat-legend').replaceChildren(`Work: ${formatShare(this.low)}${this.low > 0 ? ' or less' : ''} `, ramp,
      ` ${formatShare(this.high)}.`,
      lines < this.rows ? ` A row of pixels shows the busiest of ${Math.ceil(this.rows / lines)} ranks.` : '');
  }

  /** Frames what the timeline shows.
   * @param {Period} shown */
  showWindow({ begin, end }) {
    const { box } = this.grid;
    const scale = box.width / (this.columns * this.step);
    this.frame.hidden = begin <= this.whole.begin && end >= this.whole.end;
    Object.assign(this.frame.style, {
      left: `${box.x + (begin - this.whole.begin) * scale - 2}px`,
      width: `${(end - begin) * scale + 4}px`,
      height: `${box.height + 4}px`,
    });
  }
}
