// Amounts as people read them.
/* exported formatTime, formatMoment, formatBytes, formatCount, formatShare, counted */
'use strict';

function scaled(amount, factor, units) {
  let unit = 0;
  for (; Math.abs(amount) >= factor && unit < units.length - 1; unit++) amount /= factor;
  return `${unit === 0 || amount >= 100 ? Math.round(amount) : amount.toPrecision(3)} ${units[unit]}`;
}

function formatTime(nanoseconds) {
  return nanoseconds === null ? '' : scaled(nanoseconds, 1000, ['ns', 'µs', 'ms', 's']);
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
  if (share === null) return 'unknown';
  return `${(100 * share).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
}

function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}
