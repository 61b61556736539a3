// A flame graph, hanging from its root: each function lies under its caller, as wide as its time.
import { element, fitted, onKeys, paragraph, sizeCanvas } from './elements.js';
import { formatShare, formatTime } from './format.js';
import { colours, ink, onRestyle } from './theme.js';
import { addTooltip } from './tooltip.js';

const flameRow = 17;

/** By Owner in source_line.hpp: the program, MPI, OpenMP, and others.
 * @param {{owner?: number}} frame */
export function ownerColour({ owner }) {
  return colours[[0, 2, 1, 4][Math.min(owner || 0, 3)]];
}

/** @typedef {{node: FlameNode, parent: Flame | null, children: Flame[], depth: number, offset: number}} Flame */

export class FlameGraph {
  /**
   * @param {HTMLElement} holder @param {FlameNode} root
   * @param {{describe?: (node: any) => string, colour?: (node: any) => string}} options
   */
  constructor(holder, root, options = {}) {
    this.options = options;
    /** @type {Flame[][]} */
    this.levels = [];
    this.root = this.focused = this.zoomed = this.lay(root);
    this.canvas = element('canvas', { tabIndex: 0 });
    this.canvas.setAttribute('role', 'application');
    this.canvas.setAttribute('aria-label', 'Flame graph');
    this.scroller = element('div', { className: 'flames' }, this.canvas);
    this.readout = paragraph('', 'readout');
    this.readout.setAttribute('aria-live', 'polite');
    holder.replaceChildren(...holder.querySelectorAll('h2'), this.scroller, this.readout,
      paragraph('A click or Enter widens a function. Keys: the arrows choose one, and Escape shows all.', 'note'));

    this.renewTooltip = addTooltip(this.canvas, (x, y) => this.describe(this.flameAt(x, y)));
    this.canvas.addEventListener('click', ({ offsetX, offsetY }) => this.zoom(this.flameAt(offsetX, offsetY)));
    this.canvas.addEventListener('focus', () => this.focus(this.focused));
    this.canvas.addEventListener('blur', () => this.draw());
    /** @param {number} step */
    const beside = (step) => {
      const level = this.levels[this.focused.depth];
      return level[level.indexOf(this.focused) + step];
    };
    onKeys(this.canvas, {
      ArrowUp: () => this.walk(this.focused.parent),
      ArrowDown: () => this.walk(this.focused.children[0]),
      ArrowLeft: () => this.walk(beside(-1)),
      ArrowRight: () => this.walk(beside(1)),
      Enter: () => this.zoom(this.focused),
      Escape: () => this.zoom(this.root),
    });
    onRestyle(() => this.draw());
    this.draw();
  }

  /** The widest callee comes first.
   * @param {FlameNode} node @param {Flame | null} parent @returns {Flame} */
  lay(node, parent = null, offset = 0) {
    /** @type {Flame} */
    const flame = { node, parent, children: [], depth: parent ? parent.depth + 1 : 0, offset };
    if (this.levels.length === flame.depth) this.levels.push([]);
    this.levels[flame.depth].push(flame);
    for (const child of [...node.children].sort((one, other) => other.time - one.time)) {
      flame.children.push(this.lay(child, flame, offset));
      offset += child.time;
    }
    return flame;
  }

  /** Its left and right end.
   * @param {Flame} flame */
  endsOf({ offset, node }) {
    const width = this.scroller.clientWidth;
    return [offset, offset + node.time].map((time) =>
      Math.max(Math.min((time - this.zoomed.offset) / this.zoomed.node.time, 1), 0) * width);
  }

  /** @param {number} x @param {number} y */
  flameAt(x, y) {
    return (this.levels[Math.floor(y / flameRow)] || []).find((flame) => {
      const [left, right] = this.endsOf(flame);
      return left <= x && x < right;
    });
  }

  /** @param {Flame} [flame] */
  describe(flame) {
    if (!flame) return [];
    const { node } = flame;
    const own = node.children.reduce((left, child) => left - child.time, node.time);
    return [node.name, node.site, this.options.describe ? this.options.describe(node) :
      `${formatTime(node.time)}, ${formatShare(node.time / this.root.node.time)} of all; ${formatTime(own)} its own`];
  }

  /** @param {Flame} [flame] */
  zoom(flame) {
    if (flame) this.focus(this.zoomed = flame);
  }

  /** @param {Flame | null} [flame] */
  walk(flame) {
    if (!flame) return;
    const [left, right] = this.endsOf(flame);
    if (right - left < 3) this.zoomed = left === right || !flame.parent ? this.root : flame.parent;
    const { scrollTop, clientHeight } = this.scroller;
    const top = flame.depth * flameRow;
    this.scroller.scrollTop = Math.max(Math.min(scrollTop, top), top + flameRow - clientHeight);
    this.focus(flame);
  }

  /** @param {Flame} flame */
  focus(flame) {
    this.focused = flame;
    this.readout.textContent = this.describe(flame).filter(Boolean).join('. ');
    this.draw();
  }

  draw() {
    if (this.scroller.clientWidth === 0) return;
    const isSeen = (/** @type {Flame} */ flame) => this.endsOf(flame).reduce((left, right) => right - left) >= 1;
    const unseen = this.levels.findIndex((level) => !level.some(isSeen));
    const levels = unseen < 0 ? this.levels : this.levels.slice(0, Math.max(unseen, this.focused.depth + 1));
    this.canvas.style.height = `${levels.length * flameRow}px`;
    const context = sizeCanvas(this.canvas, this.scroller.clientWidth, levels.length * flameRow);
    for (const flame of levels.flat()) {
      const [left, right] = this.endsOf(flame);
      if (right - left < 0.2) continue;
      const top = flame.depth * flameRow;
      context.fillStyle = this.options.colour ? this.options.colour(flame.node) : ownerColour(flame.node).pale;
      context.fillRect(left, top, right - left - (right - left > 3 ? 1 : 0), flameRow - 1);
      context.fillStyle = ink.text;
      if (right - left > 30) {
        context.fillText(fitted(context, flame.node.name, right - left - 7), left + 3, top + flameRow / 2);
      }
    }
    if (document.activeElement === this.canvas) {
      const [left, right] = this.endsOf(this.focused);
      context.strokeStyle = ink.mark;
      context.lineWidth = 2;
      context.strokeRect(left + 1, this.focused.depth * flameRow + 1, right - left - 2, flameRow - 3);
    }
    this.renewTooltip();
  }
}
