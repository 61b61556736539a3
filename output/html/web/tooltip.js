// What the pointer is over, in words.
import { element } from './elements.js';

const tooltip = document.body.appendChild(element('div', { id: 'tooltip', hidden: true }));

/** @param {MouseEvent} pointer @param {string[]} lines */
function showTooltip(pointer, lines) {
  tooltip.hidden = lines.length === 0;
  if (tooltip.hidden) return;
  tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element('div', {}, line)));
  tooltip.style.left = '0';
  /** @param {number} at @param {number} size @param {number} room */
  const place = (at, size, room) => `${Math.max(0, at + 14 + size < room ? at + 14 : at - 14 - size)}px`;
  tooltip.style.top = place(pointer.clientY, tooltip.offsetHeight, window.innerHeight);
  tooltip.style.left = place(pointer.clientX, tooltip.offsetWidth, window.innerWidth);
}

/**
 * Returns a function to call after drawing, since something else may then lie under the pointer.
 * @param {HTMLElement} target @param {(x: number, y: number) => string[]} describe
 */
export function addTooltip(target, describe) {
  /** @type {MouseEvent | null} */
  let pointer = null;
  const renew = () => {
    if (!pointer) return;
    const { left, top } = target.getBoundingClientRect();
    showTooltip(pointer, pointer.buttons === 0 ? describe(pointer.clientX - left, pointer.clientY - top) : []);
  };
  target.addEventListener('pointermove', (event) => {
    pointer = event;
    renew();
  });
  target.addEventListener('pointerleave', (event) => {
    pointer = null;
    showTooltip(event, []);
  });
  return renew;
}
