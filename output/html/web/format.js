// Amounts as people read them.

/** @param {number} amount @param {number} factor @param {string[]} units */
function scaled(amount, factor, units) {
  let unit = 0;
  for (; Math.abs(amount) >= factor && unit < units.length - 1; unit++) amount /= factor;
  return `${unit === 0 || Math.abs(amount) >= 100 ? Math.round(amount) : amount.toPrecision(3)} ${units[unit]}`;
}

/** @param {number | null} nanoseconds */
export function formatTime(nanoseconds) {
  return nanoseconds === null ? '' : scaled(nanoseconds, 1000, ['ns', 'µs', 'ms', 's']);
}

/** In seconds, as --from and --to take them, with enough digits to tell moments `precision` apart.
 * @param {number} nanoseconds @param {number} precision */
export function formatMoment(nanoseconds, precision) {
  const digits = 9 - Math.floor(Math.log10(Math.max(precision, 1)));
  return (nanoseconds / 1e9).toFixed(Math.max(digits, 0));
}

/** @param {Period} period */
export function formatPeriod({ begin, end }) {
  return `${formatMoment(begin, (end - begin) / 1000)} s to ${formatMoment(end, (end - begin) / 1000)} s`;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  return scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB']);
}

/** @param {number} count */
export function formatCount(count) {
  return count.toLocaleString('en');
}

/** @param {number | null} share */
export function formatShare(share) {
  if (share === null) return 'unknown';
  return `${(100 * share).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** The top byte of a location's number is its kind.
 * @param {number} thread */
export function isDeviceStream(thread) {
  return thread >> 24 === 1;
}

/** @param {ThreadId & {name?: string}} thread */
export function formatThread({ rank, thread, name }) {
  if (isDeviceStream(thread)) return `rank ${rank} ${name || 'device'}`;
  return `rank ${rank} thread ${thread}${name ? `: ${name}` : ''}`;
}

/** @param {string} kind As in JSON. */
export function formatKind(kind) {
  return kind.replace(/^omp/, 'OpenMP').replace(/_/g, ' ');
}

/** @param {string} letters @param {number} at A letter stands for so many fiftieths, from A to Z and on from a. */
export function shareOf(letters, at) {
  const code = letters.charCodeAt(at);
  return (code >= 97 ? code - 71 : code - 65) / 50;
}
