// Which columns the report's tables have.
import { byId } from './elements.js';
import { formatKind, formatShare, formatTime, isDeviceStream } from './format.js';
import { numberColumn, showTable, textColumn } from './tables.js';

/** @param {ReportData} report @param {GoTo} [goTo] */
export function showReportTables(report, goTo) {
  /** @param {string} title */
  const name = (title) => textColumn(title, (/** @type {{name: string}} */ row) => row.name);
  /** @param {string} title */
  const time = (title) => numberColumn(title, (/** @type {{time: number}} */ row) => row.time, formatTime);
  /** @param {string} title */
  const place = (title) => textColumn(title, (/** @type {Placed} */ row) => (row.site ? row.site.brief : ''),
    (row) => (row.site ? row.site.full : ''));
  const site = place('Source line');
  const count = numberColumn('Count', (/** @type {{count: number}} */ row) => row.count);
  const rank = numberColumn('Rank', (/** @type {{rank: number}} */ row) => row.rank, String);
  const thread = numberColumn('Thread', (/** @type {ThreadId} */ row) => row.thread,
    (number) => (isDeviceStream(number) ? 'device' : String(number)));
  const most = numberColumn('Most on a rank', (/** @type {{most: number}} */ row) => row.most, formatTime);
  /** @param {Table<Timed>} table */
  const functions = ({ rows }) => (rows.some((row) => row.functions) ?
    [textColumn('Functions', (/** @type {Timed} */ row) => row.functions || '')] : []);
  const { causes, criticalPath: { lines } } = report;

  showTable(byId('open-calls'), report.openCalls, [name('Call'), site, rank, thread, time('Open for')]);
  showTable(byId('causes'), causes,
    [name('Cause'), site, ...functions(causes), rank, thread, time('Waiting caused, summed')], goTo);
  showTable(byId('waits'), report.waits,
    [textColumn('Kind', (row) => formatKind(row.kind)), name('In'), site, rank, thread, count, time('Time')], goTo);
  showTable(byId('critical-path'), lines, [name('Activity'), site, ...functions(lines), rank, thread, time('Time')]);
  showTable(byId('devices'), report.devices, [rank, numberColumn('Device', (row) => row.device, String), time('Busy'),
    numberColumn('Share', (row) => row.share, formatShare),
    textColumn('While it idled, the host was in', (row) => row.whileIdle)]);
  showTable(byId('phases'), report.phases, [name('Region'), time('Thread time'),
    numberColumn('Waiting', (row) => row.waiting, formatTime),
    numberColumn('On the critical path', (row) => row.path, formatTime),
    numberColumn('Efficiency', (row) => row.efficiency, formatShare)]);
  showTable(byId('functions'), report.functions, [name('Function'), place('Hottest line'), time('Own time'),
    numberColumn('With callees', (row) => row.total, formatTime), most, rank]);
  showTable(byId('call-paths'), report.callPaths,
    [name('Call'), textColumn('Called from', (row) => row.path.join(' ← ')), count, time('Sum over ranks')]);
  showTable(byId('profile'), report.profile, [name('Name'), textColumn('From', (row) => row.source), site, count,
    time('Sum over ranks'), numberColumn('Mean', (row) => row.time / Math.max(row.count, 1), formatTime),
    numberColumn('Median', (row) => row.median, formatTime), numberColumn('Longest', (row) => row.longest, formatTime),
    most, rank]);
}
