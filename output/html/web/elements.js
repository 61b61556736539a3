// What the parts of the page are built with. No name from the program is ever parsed as HTML.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} id */
export function canvasById(id) {
  return /** @type {HTMLCanvasElement} */ (byId(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} text */
export function paragraph(text, className = '') {
  return element('p', { className }, text);
}

/** @param {string} text @param {() => void} onclick */
export function linkButton(text, onclick) {
  return element('button', { className: 'link', onclick }, text);
}

/** @param {HTMLElement} target @param {() => void} action */
export function makeClickable(target, action) {
  target.classList.add('goes');
  target.tabIndex = 0;
  target.addEventListener('click', action);
  target.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || event.target !== target) return;
    event.preventDefault();
    action();
  });
}

/** @param {HTMLElement} target @param {Record<string, () => void>} actions By key, such as "Shift+ArrowLeft". */
export function onKeys(target, actions) {
  target.addEventListener('keydown', (event) => {
    const action = actions[event.shiftKey && event.key.length > 1 ? `Shift+${event.key}` : event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(Math.min(value, high), low);
}

/** Clears it, and returns a context that counts in CSS pixels.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
export function sizeCanvas(canvas, width, height) {
  const ratio = window.devicePixelRatio;
  canvas.width = Math.round(width * ratio);
  canvas.height = Math.round(height * ratio);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.scale(ratio, ratio);
  context.font = '11px system-ui, sans-serif';
  context.textBaseline = 'middle';
  return context;
}

/** As much of a text as fits. Its end stays, since that is where long names differ.
 * @param {CanvasRenderingContext2D} context @param {string} text @param {number} room */
export function fitted(context, text, room) {
  const { width } = context.measureText(text);
  if (width <= room) return text;
  for (let kept = Math.floor(text.length * room / width) - 1; kept >= 2; kept -= 1 + (kept >> 3)) {
    const cut = `${text.slice(0, Math.floor(kept / 2))}…${text.slice(-Math.ceil(kept / 2))}`;
    if (context.measureText(cut).width <= room) return cut;
  }
  return '';
}
