// What the timeline shows, and what is selected in it.
import { legendEntry } from './course.js';
import { byId, canvasById, inputById, sizeCanvas } from './elements.js';
import { formatMoment } from './format.js';
import { nearest, sampleLevel } from './stretch.js';
import { colours, ink, onRestyle } from './theme.js';
import { TimelineLayout, sizes } from './timeline_layout.js';
import { TimelinePainter } from './timeline_painter.js';
import { describePoint, listGaps } from './timeline_words.js';
import { addTooltip } from './tooltip.js';

const mostThreadsNested = 12;

/**
 * @typedef {{row: Row, level: number, item: Slice | Sample}} Chosen
 * @typedef {import('./standing_source.js').StandingSource | import('./served_source.js').ServedSource} Source
 */

// It sends "leave" before it jumps, "draw" after each frame, and "select".
export class Timeline extends EventTarget {
  /** @param {Source} source */
  constructor(source) {
    super();
    this.source = source;
    this.layout = new TimelineLayout(source.outline, source.labels);
    this.canvas = canvasById('rows');
    this.scroller = byId('scroller');
    /** @type {{segments: Span[], isSummary: boolean}} */
    this.criticalPath = { segments: [], isSummary: false };
    /** @type {Arrow[]} */
    this.arrows = [];
    /** Where the last jump went.
     * @type {Span | null} */
    this.mark = null;
    /** @type {Chosen | null} */
    this.chosen = null;
    /** The range that is being dragged over.
     * @type {Period | null} */
    this.shaded = null;
    this.isDrawDue = false;
    this.stretch = source.bestFor(this.layout.view);
    this.renewTooltip = addTooltip(this.canvas, (x, y) => describePoint(this, x, y));

    byId('timeline').hidden = false;
    byId('legend').append(...colours.map(legendEntry));
    this.setUpSwitches();
    this.scroller.addEventListener('scroll', () => this.drawSoon());
    onRestyle(() => this.arrange());
    // The page's own scroll bar comes and goes with its content.
    new ResizeObserver(() => this.drawSoon()).observe(this.scroller);
    this.arrange();
  }

  setUpSwitches() {
    const { threads, counters } = this.layout;
    const isSmall = threads.filter((row) => row.levels > 0).length <= mostThreadsNested;
    inputById('show-nested').checked = inputById('show-samples').checked = isSmall;
    const labelOf = (/** @type {string} */ id) => /** @type {HTMLElement} */ (byId(id).parentElement);
    labelOf('show-path').style.color = 'var(--path)';
    labelOf('show-samples').hidden = !threads.some((row) => row.hasSamples);
    labelOf('show-usage').hidden = !counters.some((counter) => counter.isSampled);
    for (const name of ['nested', 'samples', 'usage', 'messages', 'path']) {
      byId(`show-${name}`).addEventListener('change', () => this.arrange());
    }
  }

  /** @param {ReportData} report */
  annotate({ criticalPath, faults }) {
    const faultOf = new Map(faults.map((fault) => [fault.rank, fault]));
    for (const row of this.layout.threads) row.fault = faultOf.get(row.rank);
    this.criticalPath = criticalPath;
    this.drawSoon();
  }

  /** Without a text, hides it. */
  notify(text = '') {
    byId('notice').hidden = text === '';
    byId('notice').textContent = text;
  }

  /** Frames a stretch of one thread's time, with some on either side. False if the page lacks it.
   * @param {Span} span */
  async goTo(span, margin = Math.max((span.end - span.begin) / 2, 100)) {
    const row = this.layout.rowOf(span);
    const { begin, end } = this.layout.whole;
    const isOutside = !row || span.end < begin || span.begin > end;
    const [from, to] = [span.begin - margin, span.end + margin]
      .map((time) => formatMoment(Math.max(time, 0), margin / 10));
    this.notify(isOutside || span.begin < begin || span.end > end ?
      `${isOutside ? 'That' : 'Part of that'} lies outside this page. To see it, use hpctrace view, ` +
      `or run the report with --ranks ${span.rank} --from ${from} --to ${to}` : '');
    if (isOutside) {
      byId('notice').focus();
      return false;
    }
    this.dispatchEvent(new Event('leave'));
    this.mark = span;
    this.select(null);
    this.scroller.scrollTop = row.top - this.layout.height / 3;
    byId('timeline').scrollIntoView({ block: 'nearest' });
    this.scroller.focus({ preventScroll: true });
    this.show({ begin: Math.max(span.begin - margin, begin), end: Math.min(span.end + margin, end) });
    await this.load();
    return true;
  }

  /** Goes there, and selects the thread's innermost slice at one moment.
   * @param {Span} span @param {number} time */
  async goToMoment(span, time) {
    const row = await this.goTo(span) && this.layout.rowOf(span);
    const level = row ? this.stretch.track(row).depthAt(time) : -1;
    if (level >= 0) this.select(this.itemOf({ ...span, level, time }));
  }

  /** @param {Cursor} cursor @returns {Chosen | null} */
  itemOf(cursor, reach = 0) {
    const row = this.layout.rowOf(cursor);
    const item = row && nearest(this.stretch.track(row).itemsOn(cursor.level), cursor.time, reach);
    return row && item ? { row, level: cursor.level, item } : null;
  }

  /** In a strip, the innermost slice.
   * @param {number} x @param {number} y */
  itemAt(x, y) {
    const { layout } = this;
    const row = layout.laneAt(y);
    if (!row || !('thread' in row) || x < layout.names) return null;
    const [time, pixel, level] = [layout.timeAt(x), layout.timePerPixel, layout.levelAt(row, y)];
    if (level !== null) return this.itemOf({ ...row, level, time }, (level === sampleLevel ? 40 : 2) * pixel);
    const depth = this.stretch.track(row).depthAt(time);
    return depth < 0 ? null : this.itemOf({ ...row, level: depth, time });
  }

  /** @param {Counter} counter */
  stepsOf(counter) {
    return this.source.countersOf(this.stretch).stepsOf(counter);
  }

  /** @param {Chosen | null} chosen */
  select(chosen) {
    this.chosen = chosen;
    this.dispatchEvent(new Event('select'));
    this.drawSoon();
  }

  /** Scrolls no more than it takes.
   * @param {Row} row @param {number} level */
  reveal(row, level) {
    const { top, height } = this.layout.band(row, level);
    this.scroller.scrollTop += Math.min(top - sizes.ruler - 4, Math.max(top + height + 4 - this.layout.height, 0));
    this.layout.scroll = this.scroller.scrollTop;
  }

  /** @param {Period} period */
  show(period) {
    this.layout.show(period);
    this.drawSoon();
  }

  /** @param {number} factor */
  zoom(factor, centre = this.centre) {
    const { begin, end } = this.layout;
    if (factor < 1 && end - begin <= sizes.shortestWindow) return;
    this.show({ begin: centre - (centre - begin) * factor, end: centre + (end - centre) * factor });
  }

  // Of what is selected, if that is in the window.
  get centre() {
    const { begin, end } = this.layout;
    const time = this.chosen ? (this.chosen.item.begin + this.chosen.item.end) / 2 : NaN;
    return time >= begin && time <= end ? time : (begin + end) / 2;
  }

  /** @param {number} pixels */
  pan(pixels) {
    const { begin, end, timePerPixel } = this.layout;
    const time = Math.sign(pixels) * Math.max(Math.abs(pixels) * timePerPixel, 1);
    this.show({ begin: begin + time, end: end + time });
  }

  // The canvas is only as tall as what can be seen. The spacer gives the scroll bar its length.
  arrange() {
    const { layout } = this;
    const [nested, samples, usage] = ['nested', 'samples', 'usage'].map((name) => inputById(`show-${name}`).checked);
    const height = layout.arrange({ nested, samples, usage });
    layout.height = Math.min(height, Math.floor(0.6 * window.innerHeight));
    this.canvas.style.height = this.scroller.style.maxHeight = `${layout.height}px`;
    byId('spacer').style.height = `${height - layout.height}px`;
    this.drawSoon();
  }

  drawSoon() {
    if (this.isDrawDue) return;
    this.isDrawDue = true;
    window.requestAnimationFrame(() => this.isDrawDue && this.load());
  }

  // Draws what is at hand, and again once all the detail for this window has come.
  async load() {
    this.draw();
    while (!this.source.has(this.layout.view) && await this.source.fetch(this.layout.view)) this.draw();
  }

  draw() {
    const { layout, mark, chosen } = this;
    this.isDrawDue = false;
    layout.width = this.scroller.clientWidth;
    layout.scroll = this.scroller.scrollTop;
    this.stretch = this.source.bestFor(layout.view);
    const painter = new TimelinePainter(sizeCanvas(this.canvas, layout.width, layout.height), layout, this.stretch);
    for (const lane of layout.visibleLanes) {
      if (!this.source.knows(this.stretch, lane)) continue;
      if ('thread' in lane) painter.drawThread(lane);
      else painter.drawCounter(lane, this.stepsOf(lane));
    }
    // Beyond what has been fetched, the threads would look as if they had no slices.
    painter.fill(ink.paper, 0, 0, layout.clippedX(this.stretch.begin), layout.height);
    painter.fill(ink.paper, Math.ceil(layout.clippedX(this.stretch.end)), 0, layout.width, layout.height);
    if (inputById('show-path').checked) painter.drawCriticalPath(this.criticalPath.segments);
    const { arrows, messages } =
      inputById('show-messages').checked ? painter.drawMessages() : { arrows: [], messages: 0 };
    this.arrows = arrows;
    const marked = mark && layout.rowOf(mark);
    if (mark && marked) painter.drawOutline(mark, { top: layout.y(marked), height: marked.height }, ink.mark);
    if (chosen) painter.drawOutline(chosen.item, layout.band(chosen.row, chosen.level), ink.text);
    if (this.shaded) painter.shade(this.shaded);
    painter.drawMargins();
    this.explain(messages);
    this.renewTooltip();
    this.dispatchEvent(new Event('draw'));
  }

  /** @param {number} messages */
  explain(messages) {
    const { begin, end, timePerPixel, view } = this.layout;
    const [from, to] = [begin, end].map((time) => formatMoment(time, timePerPixel));
    const gaps = listGaps(this, messages);
    const isLoading = !this.source.has(view);
    byId('window').textContent = `${from} s to ${to} s.`;
    byId('timeline').setAttribute('aria-busy', String(isLoading));
    byId('detail').classList.toggle('summary', gaps.length > 0 && !isLoading);
    if (isLoading) byId('detail').textContent = 'Fetching the detail…';
    else if (gaps.length === 0) byId('detail').textContent = 'Full detail: every slice and message of this window.';
    else byId('detail').textContent = `Summary: ${gaps.join('; ')}. ${this.source.remedy(from, to)}`;
  }
}
