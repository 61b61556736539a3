// Keeps the view in the page's address, so that Back and a pasted link work.
import { sizes } from './timeline_layout.js';

// Browsers limit how often the address may change.
const addressDelay = 250;
// A zoom or a move after so many quiet milliseconds is a new step of the history.
const quietSpell = 1000;

export class Address {
  /** @param {import('./timeline.js').Timeline} timeline @param {import('./analysis.js').Analysis | null} analysis */
  constructor(timeline, analysis) {
    this.timeline = timeline;
    this.analysis = analysis;
    this.timer = 0;
    this.lastChange = 0;
    this.isRestoring = false;
    this.written = '';
    timeline.addEventListener('draw', () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.write(), addressDelay);
    });
    timeline.addEventListener('leave', () => {
      this.write();
      this.lastChange = 0;
    });
    window.addEventListener('popstate', () => this.restore());
  }

  get text() {
    const { layout, chosen, mark } = this.timeline;
    const range = this.analysis && this.analysis.range;
    const top = layout.scroll > 0 && layout.threads.find((row) => layout.y(row) >= sizes.ruler);
    return Object.entries({
      time: [layout.begin, layout.end],
      top: top && [top.rank, top.thread],
      slice: chosen && [chosen.row.rank, chosen.row.thread, chosen.level, chosen.item.begin],
      mark: mark && [mark.rank, mark.thread, mark.begin, mark.end],
      range: range && [range.begin, range.end],
    }).flatMap(([name, numbers]) => (numbers ? [`${name}=${numbers}`] : [])).join('&');
  }

  write() {
    const { text } = this;
    if (this.isRestoring || text === this.written) return;
    history[Date.now() - this.lastChange > quietSpell ? 'pushState' : 'replaceState'](null, '', `#${text}`);
    this.written = text;
    this.lastChange = Date.now();
  }

  async restore() {
    const { timeline, analysis } = this;
    const parameters = new URLSearchParams(location.hash.slice(1));
    /** Null if it is missing or mangled.
     * @param {string} name @param {number} count */
    const read = (name, count) => {
      const numbers = (parameters.get(name) || '').split(',').map(Number);
      return numbers.length === count && numbers.every(Number.isSafeInteger) ? numbers : null;
    };
    const [time, top, slice, mark, range] = [read('time', 2), read('top', 2), read('slice', 4), read('mark', 4),
      read('range', 2)];
    this.isRestoring = true;
    const row = top && timeline.layout.rowOf({ rank: top[0], thread: top[1] });
    timeline.scroller.scrollTop = row ? row.top - sizes.ruler - sizes.gap : 0;
    timeline.mark = mark && { rank: mark[0], thread: mark[1], begin: mark[2], end: mark[3] };
    timeline.notify();
    timeline.show(time ? { begin: time[0], end: time[1] } : timeline.layout.whole);
    if (analysis) analysis.choose(range && { begin: range[0], end: range[1] });
    await timeline.load();
    timeline.select(slice && timeline.itemOf({ rank: slice[0], thread: slice[1], level: slice[2], time: slice[3] }));
    this.written = this.text;
    this.lastChange = 0;
    this.isRestoring = false;
  }
}
