// Puts the page together: from its own data, or from `hpctrace view` if it has none.
import { Address } from './address.js';
import { Analysis } from './analysis.js';
import { Details } from './details.js';
import { byId } from './elements.js';
import { HeatMap } from './heat_map.js';
import { showReport } from './report.js';
import { followJob } from './running.js';
import { Search } from './search.js';
import { ServedSource } from './served_source.js';
import { ask } from './server.js';
import { StandingSource } from './standing_source.js';
import { showHeading, showVerdict } from './summary.js';
import { Timeline } from './timeline.js';
import { listenToKeys } from './timeline_keys.js';
import { listenToPointer } from './timeline_pointer.js';

/** @param {Timeline} timeline @param {Analysis | null} analysis */
async function connect(timeline, analysis) {
  const heat = new HeatMap(timeline.source.outline, (span) => timeline.goTo(span));
  const search = new Search(timeline);
  const details = new Details(timeline);
  const analyse = () => analysis && analysis.chooseWindow();
  timeline.addEventListener('draw', () => heat.showWindow(timeline.layout));
  listenToPointer(timeline, analyse);
  listenToKeys(timeline, {
    '/': () => search.query.select(),
    'n': () => search.find('next'),
    'l': () => search.find('longest'),
    'g': () => details.follow(),
    'r': analyse,
  });
  const address = new Address(timeline, analysis);
  await address.restore();
  if (location.hash) byId('timeline').scrollIntoView({ block: 'nearest' });
  return { timeline, heat, details, analysis, address };
}

/** @param {StandingPage} data */
async function showStandingPage({ report, timeline: data }) {
  showHeading(report);
  showVerdict(report.verdict);
  const timeline = data && new Timeline(new StandingSource(data));
  showReport(report, timeline && ((span) => timeline.goTo(span)));
  if (!timeline) return null;
  timeline.annotate(report);
  return connect(timeline, null);
}

async function showServedPage() {
  /** @type {Overview | null} */
  const overview = await ask('overview');
  if (!overview) return null;
  showHeading(overview.heading);
  if (overview.isRunning) followJob();
  const timeline = new Timeline(new ServedSource(overview.outline));
  return connect(timeline, new Analysis(timeline));
}

const embedded = JSON.parse(String(byId('data').textContent));
// For the browser's console, and for tests. It settles with the first picture.
Object.assign(window, { page: embedded ? showStandingPage(embedded) : showServedPage() });
