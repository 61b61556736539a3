// What the parts of the page are built with. No name from the program is ever parsed as HTML.
/* exported byId, element, makeClickable, showTooltip, sizeCanvas */
'use strict';

function byId(id) {
  return document.getElementById(id);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function makeClickable(target, action) {
  target.classList.add('goes');
  target.tabIndex = 0;
  target.addEventListener('click', action);
  target.addEventListener('keydown', (event) => event.key === 'Enter' && action());
}

// Without lines, hides it.
function showTooltip(pointer, lines) {
  const tooltip = byId('tooltip');
  tooltip.hidden = lines.length === 0;
  if (tooltip.hidden) return;
  tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element('div', {}, line)));
  tooltip.style.left = '0';
  const place = (at, size, room) => `${Math.max(0, at + 14 + size < room ? at + 14 : at - 14 - size)}px`;
  tooltip.style.top = place(pointer.clientY, tooltip.offsetHeight, window.innerHeight);
  tooltip.style.left = place(pointer.clientX, tooltip.offsetWidth, window.innerWidth);
}

// Clears it, and returns a context that counts in CSS pixels.
function sizeCanvas(canvas, width, height) {
  const ratio = window.devicePixelRatio;
  canvas.width = Math.round(width * ratio);
  canvas.height = Math.round(height * ratio);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = canvas.getContext('2d');
  context.scale(ratio, ratio);
  context.font = '11px system-ui, sans-serif';
  context.textBaseline = 'middle';
  return context;
}
