// The timeline's keys and buttons.
import { byId, onKeys } from './elements.js';
import { firstEndingAfter, sampleLevel } from './stretch.js';
import { zoomToFit } from './timeline_pointer.js';

/** From the top.
 * @param {Row} row */
function levelsOf({ levels, hasSamples }) {
  return [...Array(levels).keys(), ...(hasSamples ? [sampleLevel] : [])];
}

/**
 * Selects what is nearest to the present selection, in the first of these lanes that has anything in the window.
 * @param {import('./timeline.js').Timeline} timeline @param {{row: Row, level: number}[]} lanes
 */
async function selectInFirstOf(timeline, lanes) {
  const { layout, centre } = timeline;
  for (const { row, level } of lanes) {
    timeline.reveal(row, level);
    await timeline.load();
    const chosen = timeline.itemOf({ ...row, level, time: centre }, layout.end - layout.begin);
    if (!chosen || chosen.item.end < layout.begin || chosen.item.begin > layout.end) continue;
    timeline.select(chosen);
    return;
  }
  if (timeline.chosen) timeline.reveal(timeline.chosen.row, timeline.chosen.level);
}

/** @param {import('./timeline.js').Timeline} timeline @param {number} step 1 for down, -1 for up. */
function selectVertically(timeline, step, skipsLevels = false) {
  const { layout, chosen, mark } = timeline;
  const start = chosen ? chosen.row : (mark && layout.rowOf(mark)) || layout.threads.find((row) => layout.y(row) > 0);
  if (!start) return;
  const at = layout.threads.indexOf(start);
  const rows = step > 0 || !chosen ? layout.threads.slice(at, at + 32) :
    layout.threads.slice(Math.max(at - 32, 0), at + 1);
  let lanes = rows.flatMap((row) => levelsOf(row).map((level) => ({ row, level })));
  if (chosen) {
    const own = lanes.findIndex(({ row, level }) => row === chosen.row && level === chosen.level);
    lanes = step > 0 ? lanes.slice(own + 1) : lanes.slice(0, own).reverse();
  }
  selectInFirstOf(timeline, chosen && skipsLevels ? lanes.filter(({ row }) => row !== start) : lanes);
}

/** @param {import('./timeline.js').Timeline} timeline @param {number} step 1 for later, -1 for earlier. */
async function selectSideways(timeline, step) {
  const { layout, chosen } = timeline;
  if (!chosen) return selectVertically(timeline, 1);
  const neighbour = () => {
    const items = timeline.stretch.track(chosen.row).itemsOn(chosen.level);
    let at = Math.min(firstEndingAfter(items, chosen.item.begin), items.length - 1) - step;
    while (at < 0 ? step > 0 : at >= items.length && step < 0) at += step;
    while (items[at] && step * (items[at].begin - chosen.item.begin) <= 0) at += step;
    return items[at];
  };
  timeline.reveal(chosen.row, chosen.level);
  await timeline.load();
  // The server has sent only this window.
  if (!neighbour()) timeline.pan(step * layout.columns * 0.9);
  await timeline.load();
  const item = neighbour();
  if (!item) return undefined;
  if (item.begin > layout.end || item.end < layout.begin) {
    timeline.pan(layout.x(step > 0 ? item.begin : item.end) - layout.names - layout.columns / 2);
  }
  return timeline.select({ ...chosen, item });
}

/** @param {import('./timeline.js').Timeline} timeline @param {Record<string, () => void>} more Other parts' keys. */
export function listenToKeys(timeline, more) {
  const keys = {
    '+': () => timeline.zoom(0.5),
    '-': () => timeline.zoom(2),
    '0': () => timeline.show(timeline.layout.whole),
    'a': () => timeline.pan(-100),
    'd': () => timeline.pan(100),
    'ArrowLeft': () => selectSideways(timeline, -1),
    'ArrowRight': () => selectSideways(timeline, 1),
    'ArrowUp': () => selectVertically(timeline, -1),
    'ArrowDown': () => selectVertically(timeline, 1),
    'PageUp': () => selectVertically(timeline, -1, true),
    'PageDown': () => selectVertically(timeline, 1, true),
    'Enter': () => timeline.chosen && zoomToFit(timeline, timeline.chosen.item),
    'Escape': () => timeline.select(timeline.mark = null),
    '?': () => byId('keys').toggleAttribute('open'),
    ...more,
  };
  const all = Object.entries({ ...keys, '=': keys['+'], 'w': keys['+'], 's': keys['-'] });
  onKeys(timeline.scroller, Object.fromEntries(all.flatMap(([key, act]) => [[key, act], [key.toUpperCase(), act]])));
  byId('zoom-in').addEventListener('click', keys['+']);
  byId('zoom-out').addEventListener('click', keys['-']);
  byId('zoom-all').addEventListener('click', keys['0']);
}
