// Fetches the findings, tables and flame graph from `hpctrace view`: of the whole run, or of a range of it.
import { byId, element } from './elements.js';
import { formatPeriod, formatShare } from './format.js';
import { showReport } from './report.js';
import { ask, pause } from './server.js';
import { showHeading, showVerdict } from './summary.js';

/** @param {Period | null} range */
function scopeText(range) {
  return range ? formatPeriod(range) : 'the whole run';
}

export class Analysis {
  /** @param {import('./timeline.js').Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    /** Null for the whole run.
     * @type {Period | null} */
    this.range = null;
    this.status = element('span', {});
    this.back = element('button', { hidden: true, onclick: () => this.chooseWhole() }, 'Whole run');
    byId('scope').append(this.status, ' ', this.back);
    byId('analyse').hidden = false;
    byId('analyse').addEventListener('click', () => this.chooseWindow());
    /** @type {Promise<ReportData | null>} */
    this.whole = this.fetch(null).then((report) => {
      if (!report) return null;
      showHeading(report);
      showVerdict(report.verdict);
      return report;
    });
    /** Settles once the page has the analysis that was last chosen. */
    this.shown = this.show(null);
  }

  chooseWindow() {
    const { begin, end, whole } = this.timeline.layout;
    this.choose(begin <= whole.begin && end >= whole.end ? null : { begin, end });
  }

  chooseWhole() {
    this.choose(null);
    this.timeline.scroller.focus({ preventScroll: true });
  }

  /** @param {Period | null} range */
  choose(range) {
    if (JSON.stringify(range) === JSON.stringify(this.range)) return;
    this.range = range;
    this.shown = this.show(range);
    this.timeline.drawSoon();
  }

  /** @param {string} text */
  say(text) {
    byId('scope').hidden = text === '';
    this.status.textContent = text;
    this.back.hidden = !this.range;
  }

  /** Gives up on a range once another is chosen.
   * @param {Period | null} range @returns {Promise<ReportData | null>} */
  async fetch(range) {
    while (!range || range === this.range) {
      /** @type {ReportData | Progress | null} */
      const answer = await ask('report', range ? { from: range.begin, to: range.end } : {});
      if (!answer || !('done' in answer)) return answer;
      if (range === this.range) {
        this.say(`Analysing ${scopeText(range)}: ${formatShare(answer.done)} read. ` +
          'The timeline works meanwhile.');
      }
      await pause(200);
    }
    return null;
  }

  /** @param {Period | null} range */
  async show(range) {
    this.say(`Analysing ${scopeText(range)}.`);
    const report = await (range ? this.fetch(range) : this.whole);
    if (range !== this.range) return;
    if (!report) {
      this.say(`There is no analysis of ${scopeText(range)}. ${byId('trouble').innerText}`);
      return;
    }
    this.say(range ? `The findings, tables and flame graph are of ${formatPeriod(range)}.` : '');
    showReport(report, (span) => this.timeline.goTo(span));
    this.timeline.annotate(report);
  }
}
