// All of the page that comes from the analysis, of the whole run or of a range.
import { showCourse } from './course.js';
import { byId, paragraph } from './elements.js';
import { FlameGraph } from './flame.js';
import { formatTime } from './format.js';
import { showMatrix } from './matrix.js';
import { showReportTables } from './report_tables.js';
import { showSteps } from './steps.js';
import { showFindings } from './summary.js';

/** @param {ReportData} report @param {GoTo} [goTo] If there is a timeline. */
export function showReport(report, goTo) {
  const { flame } = report;
  showFindings(report, goTo);
  showReportTables(report, goTo);
  showSteps(report.steps, goTo);
  showCourse(report.course);
  showMatrix(report.matrix);
  byId('flame').hidden = !flame;
  if (!flame) return;
  /** @type {FlameNode[]} */
  const nodes = flame.nodes.map(([, name, site, time, owner]) => ({ name, site, time, owner, children: [] }));
  flame.nodes.forEach(([parent], at) => at > 0 && nodes[parent].children.push(nodes[at]));
  new FlameGraph(byId('flame'), nodes[0]);
  byId('flame').append(paragraph('Sampled time, summed over threads, without MPI and waiting.' + (flame.least > 0 ?
    ` Summary: a call path with under ${formatTime(flame.least)} counts as its caller's own time.` : ''), 'note'));
}
