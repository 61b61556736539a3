// The canvases' colours. They come from page.css, and so follow dark mode and forced colours.

// In the order of Colour in labels.hpp. share/hpctrace.xml has the same, so that both views look alike.
export const colours = ['Work', 'OpenMP', 'MPI', 'Waiting', 'Not recorded']
  .map((name) => ({ name, variable: `--${name.toLowerCase().replace(' ', '-')}`, strong: '', pale: '' }));
export const [workColour, , mpiColour, waitingColour, unrecordedColour] = colours;

export const ink = { text: '', faint: '', line: '', paper: '', path: '', mark: '', fault: '' };

/** @type {(() => void)[]} */
const repainters = [];

/** @param {string} colour As "#rrggbb". */
export function channelsOf(colour) {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

/** @param {string} one @param {string} other @param {number} share Of the other. */
export function mix(one, other, share) {
  const ends = channelsOf(other);
  const bytes = channelsOf(one).map((from, index) => Math.round(from + share * (ends[index] - from)));
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}

function readTheme() {
  const probe = document.body.appendChild(document.createElement('span'));
  probe.style.setProperty('forced-color-adjust', 'none');
  const context = /** @type {CanvasRenderingContext2D} */ (document.createElement('canvas').getContext('2d'));
  /** @param {string} variable */
  const read = (variable) => {
    probe.style.color = `var(${variable})`;
    // A canvas gives an opaque colour back as "#rrggbb".
    context.fillStyle = getComputedStyle(probe).color.replace(/rgba\((.*),[^,]*\)/, 'rgb($1)');
    return String(context.fillStyle);
  };
  Object.assign(ink, Object.fromEntries(Object.keys(ink).map((name) => [name, read(`--${name}`)])));
  for (const colour of colours) {
    colour.strong = read(colour.variable);
    colour.pale = mix(ink.paper, colour.strong, 0.33);
  }
  probe.remove();
}

/** Calls it whenever the colours or the window's size change.
 * @param {() => void} repaint */
export function onRestyle(repaint) {
  repainters.push(repaint);
}

function restyle() {
  readTheme();
  repainters.forEach((repaint) => repaint());
}

readTheme();
window.addEventListener('resize', restyle);
for (const query of ['(prefers-color-scheme: dark)', '(forced-colors: active)']) {
  window.matchMedia(query).addEventListener('change', restyle);
}
