// Amounts as people read them, and elements that hold text. No name from the program is ever parsed as HTML.
/* exported byId, element, formatTime, formatMoment, formatBytes, formatCount, formatShare, counted, showTooltip,
   sizeCanvas */
'use strict';

function byId(id) {
  return document.getElementById(id);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function scaled(amount, factor, units) {
  let unit = 0;
  for (; Math.abs(amount) >= factor && unit < units.length - 1; unit++) amount /= factor;
  return `${unit === 0 || amount >= 100 ? Math.round(amount) : amount.toPrecision(3)} ${units[unit]}`;
}

function formatTime(nanoseconds) {
  return scaled(nanoseconds, 1000, ['ns', 'µs', 'ms', 's']);
}

// In seconds, as --from and --to take them, with enough digits to tell moments `precision` apart.
function formatMoment(nanoseconds, precision) {
  const digits = 9 - Math.floor(Math.log10(Math.max(precision, 1)));
  return (nanoseconds / 1e9).toFixed(Math.max(digits, 0));
}

function formatBytes(bytes) {
  return scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB']);
}

function formatCount(count) {
  return count.toLocaleString('en');
}

function formatShare(share) {
  return `${(100 * share).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
}

function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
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
