// The timeline's controls, and the line under it that says how much detail it shows.
/* global byId, element, colours, ink, sizes, counted, formatCount, formatMoment, formatTime, showTooltip, sizeCanvas,
   TimelineLayout, TimelinePainter, describePoint, sliceAtPoint */
/* exported Timeline */
'use strict';

const mostThreadsNested = 12;

class Timeline {
  constructor(timeline, criticalPath, faults) {
    const { lacksThreads, lacksCounters, lacksNames } = timeline;
    Object.assign(this, { lacksThreads, lacksCounters, lacksNames, criticalPath });
    this.layout = new TimelineLayout(timeline, faults);
    this.canvas = byId('rows');
    this.scroller = byId('scroller');
    this.arrows = [];
    this.mark = null;
    this.drag = null;
    this.isDrawDue = false;

    const entry = (name, colour) => element('span', {}, element('i', { style: `background: ${colour}` }), name);
    byId('legend').append(...colours.map(({ name, strong }) => entry(name, strong)));
    byId('show-path').parentElement.style.color = ink.path;
    byId('show-nested').checked = this.layout.threads.length <= mostThreadsNested;
    this.listenToControls();
    this.listenToPointer();
    this.arrange();
  }

  // Shows a stretch of one thread's time, with some on either side.
  goTo(span) {
    const margin = Math.max((span.end - span.begin) / 2, 500);
    const row = this.layout.rowOf(span);
    const { begin, end } = this.layout.whole;
    const isOutside = !row || span.end < begin || span.begin > end;
    const isCut = span.begin < begin || span.end > end;
    const [from, to] = [span.begin - margin, span.end + margin]
      .map((time) => formatMoment(Math.max(time, 0), margin / 10));
    byId('outside').hidden = !isOutside && !isCut;
    byId('outside').textContent = `${isOutside ? 'That' : 'Part of that'} lies outside this page. ` +
      `To see it, run the report with --ranks ${span.rank} --from ${from} --to ${to}`;
    byId(isOutside ? 'outside' : 'timeline').scrollIntoView({ block: 'nearest' });
    this.mark = isOutside ? null : span;
    if (isOutside) return this.drawSoon();
    this.scroller.scrollTop = row.top - this.layout.height / 3;
    return this.show(Math.max(span.begin - margin, begin), Math.min(span.end + margin, end));
  }

  show(begin, end) {
    this.layout.show(begin, end);
    this.drawSoon();
  }

  zoom(factor, centre = (this.layout.begin + this.layout.end) / 2) {
    const { begin, end } = this.layout;
    if (factor < 1 && end - begin <= sizes.shortestWindow) return;
    this.show(centre - (centre - begin) * factor, centre + (end - centre) * factor);
  }

  pan(pixels) {
    const { begin, end, timePerPixel } = this.layout;
    this.show(begin + pixels * timePerPixel, end + pixels * timePerPixel);
  }

  listenToControls() {
    const actions = {
      '+': () => this.zoom(0.5),
      '=': () => this.zoom(0.5),
      '-': () => this.zoom(2),
      '0': () => this.show(this.layout.whole.begin, this.layout.whole.end),
      'ArrowLeft': () => this.pan(-100),
      'ArrowRight': () => this.pan(100),
    };
    byId('zoom-in').addEventListener('click', actions['+']);
    byId('zoom-out').addEventListener('click', actions['-']);
    byId('zoom-all').addEventListener('click', actions['0']);
    this.scroller.addEventListener('keydown', (event) => {
      if (event.key in actions && !event.ctrlKey && !event.metaKey && !event.altKey) actions[event.key]();
    });
    this.scroller.addEventListener('scroll', () => this.drawSoon());
    window.addEventListener('resize', () => this.arrange());
    for (const id of ['show-nested', 'show-messages', 'show-path']) {
      byId(id).addEventListener('change', () => this.arrange());
    }
  }

  listenToPointer() {
    const { canvas, layout } = this;
    canvas.addEventListener('wheel', (event) => {
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(event.deltaY / 300), layout.timeAt(event.offsetX));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX);
      else return;
      event.preventDefault();
    }, { passive: false });
    canvas.addEventListener('pointerdown', (event) => {
      if (event.button !== 0) return;
      this.drag = { from: event.offsetX, to: event.offsetX, choosesRange: event.shiftKey };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointermove', (event) => {
      showTooltip(event, this.drag ? [] : describePoint(layout, this.arrows, event.offsetX, event.offsetY));
      if (!this.drag) return;
      this.pan(this.drag.choosesRange ? 0 : this.drag.to - event.offsetX);
      this.drag.to = event.offsetX;
    });
    canvas.addEventListener('lostpointercapture', () => this.endDrag());
    canvas.addEventListener('pointerleave', (event) => showTooltip(event, []));
    canvas.addEventListener('dblclick', (event) => {
      const slice = sliceAtPoint(layout, event.offsetX, event.offsetY);
      if (slice) this.show(slice.begin - (slice.end - slice.begin) / 10, slice.end + (slice.end - slice.begin) / 10);
      else this.zoom(0.25, layout.timeAt(event.offsetX));
    });
  }

  endDrag() {
    const { from, to, choosesRange } = this.drag;
    this.drag = null;
    if (choosesRange && Math.abs(to - from) > 3) {
      this.show(this.layout.timeAt(Math.min(from, to)), this.layout.timeAt(Math.max(from, to)));
    }
    this.drawSoon();
  }

  // The canvas is only as tall as what can be seen. The spacer gives the scroll bar its length.
  arrange() {
    const { layout } = this;
    const height = layout.arrange(byId('show-nested').checked);
    layout.height = Math.min(height, Math.floor(0.7 * window.innerHeight));
    this.canvas.style.height = `${layout.height}px`;
    byId('spacer').style.height = `${height - layout.height}px`;
    this.draw();
  }

  drawSoon() {
    if (this.isDrawDue) return;
    this.isDrawDue = true;
    window.requestAnimationFrame(() => this.draw());
  }

  draw() {
    const { layout } = this;
    this.isDrawDue = false;
    layout.width = this.scroller.clientWidth;
    layout.scroll = this.scroller.scrollTop;
    const painter = new TimelinePainter(sizeCanvas(this.canvas, layout.width, layout.height), layout);
    painter.drawRows();
    if (byId('show-path').checked) painter.drawCriticalPath(this.criticalPath.segments);
    const { arrows, messages } = byId('show-messages').checked ? painter.drawMessages() : { arrows: [], messages: 0 };
    this.arrows = arrows;
    if (this.mark) painter.drawMark(this.mark);
    if (this.drag && this.drag.choosesRange) painter.drawChosenRange(this.drag.from, this.drag.to);
    painter.drawFrame();
    this.explain(messages);
  }

  explain(messages) {
    const { begin, end, whole, stretch, timePerPixel, groups, threads, counters } = this.layout;
    const [from, to] = [begin, end].map((time) => formatMoment(time, timePerPixel));
    const gaps = [
      stretch.sliceFloor !== null && `strips are averaged over ${formatTime(stretch.binWidth)}, and only slices ` +
        `longer than ${formatTime(stretch.sliceFloor)} are drawn`,
      stretch.messageFloor !== null && `only messages slower than ${formatTime(stretch.messageFloor)} are drawn`,
      messages > this.arrows.length && `${formatCount(this.arrows.length)} of ${counted(messages, 'arrow')} are drawn`,
      this.criticalPath.isSummary && 'the critical path names the thread that had most of each step',
      counters.some((counter) => counter.samplesPerPoint > 1) && 'counters show the range of several samples',
      groups.length > 0 &&
        `the first ${groups.length} strips add up all ranks, in steps of ${formatTime(stretch.binWidth)}`,
      this.lacksThreads &&
        `only ${counted(threads.length, 'thread')} have rows of their own (choose others with --ranks)`,
      this.lacksCounters && `only ${counted(counters.length, 'counter')} have rows`,
      this.lacksNames && 'there are too many names to keep all',
    ].filter(Boolean);
    const remedy = end - begin < whole.end - whole.begin ? `run the report with --from ${from} --to ${to}` :
      'zoom in, and run the report with the --from and --to that this line then gives';
    byId('window').textContent = `${from} s to ${to} s.`;
    byId('detail').classList.toggle('summary', gaps.length > 0);
    byId('detail').textContent = gaps.length === 0 ? 'Full detail: every slice and message of this window.' :
      `Summary: ${gaps.join('; ')}. For more detail, ${remedy}.`;
  }
}
