// Lines over a few sizes or runs.
import { element } from '../../html/web/elements.js';

const plotBox = { width: 480, height: 220, left: 56, right: 28, top: 10, bottom: 38 };

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** Round values from 0 to at least `most`.
 * @param {number} most */
function gridValues(most) {
  const unit = 10 ** Math.floor(Math.log10(most / 5));
  const step = unit * ([1, 2, 5].find((factor) => most / (unit * factor) <= 6) || 10);
  return Array.from({ length: Math.ceil(most / step - 1e-9) + 1 }, (_, index) => index * step);
}

/**
 * @param {string} title @param {PlotLine[]} lines @param {(value: number) => string} format
 * @param {{title: string, labels: string[], places: number[]}} axis
 */
export function linePlot(title, lines, format, axis) {
  const { width, height, left, right, top, bottom } = plotBox;
  const grid = gridValues(Math.max(...lines.flatMap((line) => line.values.map(Number)), 1e-9));
  const [first, last] = [axis.places[0], axis.places[axis.places.length - 1]];
  const xs = axis.places.map((place) => left + (width - left - right) * (place - first) / (last - first || 1));
  const scale = (height - top - bottom) / grid[grid.length - 1];
  const yOf = (/** @type {number} */ value) => height - bottom - scale * value;
  const plot = shape('svg', { 'viewBox': `0 0 ${width} ${height}`, 'role': 'img', 'aria-label': title });
  for (const value of grid) {
    plot.append(shape('line', { class: 'grid', x1: left, x2: width - right, y1: yOf(value), y2: yOf(value) }),
      shape('text', { 'x': left - 8, 'y': yOf(value) + 4, 'text-anchor': 'end' }, format(value)));
  }
  let taken = -Infinity;
  axis.labels.forEach((label, index) => {
    const text = label.length > 10 ? `…${label.slice(-9)}` : label;
    if (xs[index] - 3.5 * text.length < taken) return;
    taken = xs[index] + 3.5 * text.length;
    plot.append(shape('text', { 'x': xs[index], 'y': height - bottom + 16, 'text-anchor': 'middle' }, text));
  });
  plot.append(shape('text', { 'x': (left + width - right) / 2, 'y': height - 4, 'text-anchor': 'middle' }, axis.title));

  const legend = element('span', { className: 'legend' });
  for (const { name, colour, values, isDashed } of lines) {
    const points = values.flatMap((value, index) => (value === null ? [] : [{ value, index }]));
    const line = shape('polyline', {
      'points': points.map(({ value, index }) => `${xs[index]},${yOf(value)}`).join(' '),
      'stroke-dasharray': isDashed ? '5 4' : 'none',
    });
    const dots = points.map(({ value, index }) => shape('circle',
      { cx: xs[index], cy: yOf(value), r: isDashed ? 0 : 3 },
      shape('title', {}, `${name}, ${axis.labels[index]}: ${format(value)}`)));
    plot.append(shape('g', { style: `stroke: var(${colour}); fill: var(${colour})` }, line, ...dots));
    const key = element('i', {});
    key.style.background = `var(${colour})`;
    if (lines.length > 1) legend.append(element('span', {}, key, name));
  }
  return element('figure', {}, element('figcaption', {}, element('b', {}, title), legend), plot);
}
