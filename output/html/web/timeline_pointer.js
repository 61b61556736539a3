// The timeline under a mouse or a finger.

/** @param {import('./timeline.js').Timeline} timeline @param {Period} period */
export function zoomToFit(timeline, { begin, end }) {
  const margin = end > begin ? (end - begin) / 10 : (timeline.layout.end - timeline.layout.begin) / 8;
  timeline.dispatchEvent(new Event('leave'));
  timeline.show({ begin: begin - margin, end: end + margin });
}

/** @param {import('./timeline.js').Timeline} timeline @param {() => void} onRange After a zoom to a range. */
export function listenToPointer(timeline, onRange) {
  const { canvas, layout } = timeline;
  /** @type {{from: number, to: number, hasMoved: boolean, choosesRange: boolean} | null} */
  let drag = null;
  canvas.addEventListener('wheel', (event) => {
    if (event.ctrlKey || event.metaKey) timeline.zoom(Math.exp(event.deltaY / 300), layout.timeAt(event.offsetX));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) timeline.pan(event.deltaX);
    else return;
    event.preventDefault();
  }, { passive: false });
  canvas.addEventListener('pointerdown', ({ button, offsetX, shiftKey, pointerId }) => {
    if (button !== 0) return;
    drag = { from: offsetX, to: offsetX, hasMoved: false, choosesRange: shiftKey };
    canvas.setPointerCapture(pointerId);
  });
  canvas.addEventListener('pointermove', ({ offsetX }) => {
    if (!drag || (!drag.hasMoved && Math.abs(offsetX - drag.from) <= 3)) return;
    const [begin, end] = [Math.min(drag.from, offsetX), Math.max(drag.from, offsetX)].map((x) => layout.timeAt(x));
    if (drag.choosesRange) timeline.shaded = { begin, end };
    timeline.pan(drag.choosesRange ? 0 : drag.to - offsetX);
    Object.assign(drag, { to: offsetX, hasMoved: true });
  });
  canvas.addEventListener('pointerup', ({ offsetX, offsetY }) => {
    if (drag && !drag.hasMoved) timeline.select(timeline.itemAt(offsetX, offsetY));
    if (!timeline.shaded) return;
    timeline.dispatchEvent(new Event('leave'));
    timeline.show(timeline.shaded);
    onRange();
  });
  canvas.addEventListener('lostpointercapture', () => {
    drag = timeline.shaded = null;
    timeline.drawSoon();
  });
  canvas.addEventListener('dblclick', ({ offsetX, offsetY }) => {
    const chosen = timeline.itemAt(offsetX, offsetY);
    if (chosen) zoomToFit(timeline, chosen.item);
    else timeline.zoom(0.25, layout.timeAt(offsetX));
  });
}
