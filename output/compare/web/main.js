// Puts the page of a comparison together.
import { byId, paragraph } from '../../html/web/elements.js';
import { FlameGraph } from '../../html/web/flame.js';
import { formatShare, formatTime } from '../../html/web/format.js';
import { numberColumn, showTable, textColumn } from '../../html/web/tables.js';
import { ink, mix, mpiColour, waitingColour } from '../../html/web/theme.js';
import { linePlot } from './plot.js';

/** @param {number} seconds */
function formatSeconds(seconds) {
  return seconds === 0 ? '0' : formatTime(1e9 * seconds);
}

/** @param {number} seconds */
function formatChange(seconds) {
  return seconds === 0 ? '' : `${seconds < 0 ? '−' : '+'}${formatSeconds(Math.abs(seconds))}`;
}

/** @param {string} id @param {string[]} lines */
function showSentences(id, lines) {
  byId(id).hidden = lines.length === 0;
  byId(id).append(...lines.map((line) => paragraph(line)));
}

/** @param {string} id @param {ChangeData[]} rows @param {string[]} titles */
function showChanges(id, rows, [before, after, change]) {
  /** @type {import('../../html/web/tables.js').Column<ChangeData>[]} */
  const columns = [
    textColumn('Part', (row) => row.text),
    numberColumn(before, (row) => row.before, formatSeconds),
    numberColumn(after, (row) => row.after, formatSeconds),
    numberColumn(change, (row) => row.after - row.before, formatChange),
    numberColumn('of which waiting', (row) => row.waiting, formatChange),
    textColumn('Site', (row) => (row.site === 'unknown' ? '' : row.site.replace(/ \S*\//, ' ')), (row) => row.site),
  ];
  if (rows.every((row) => row.waiting === 0)) columns.splice(4, 1);
  showTable(byId(id), { rows, leftOut: 0 }, columns);
}

/** @param {ScalingData} scaling @param {EfficiencyRow[]} rows */
function showScaling({ kind, sizes, losses }, rows) {
  const threads = sizes.map((size) => size.threads);
  const labels = threads.map((count) => String(Number(count.toFixed(1))));
  const speedUps = [
    { name: 'Measured', colour: '--mpi', values: sizes.map((size) => size.speedup) },
    { name: 'Ideal', colour: '--not-recorded', values: threads.map((count) => count / threads[0]), isDashed: true },
  ];
  const palette = ['--text', '--waiting', '--mpi', '--openmp', '--mark'];
  const efficiencies = rows
    .filter((row, index) => index === 0 || index + 1 === rows.length || rows[index + 1].depth <= row.depth)
    .map(({ key, label }, index) => ({
      name: label,
      colour: key === 'computation_scaling' ? '--work' : palette[index],
      values: sizes.map((size) => size.efficiency[key]),
    }));
  byId('scaling').hidden = false;
  byId('scaling-plots').append(
    linePlot(`Speed-up in ${kind} scaling`, speedUps, (value) => String(Number(value.toPrecision(3))),
      { title: 'Threads', labels, places: threads }),
    linePlot('Efficiency', efficiencies, formatShare, { title: 'Threads', labels, places: threads.map(Math.log2) }));
  showTable(byId('scaling-table'), { rows, leftOut: 0 }, [
    textColumn('Threads', (row) => '    '.repeat(row.depth) + row.label),
    ...sizes.map((size, index) =>
      numberColumn(labels[index], (/** @type {EfficiencyRow} */ row) => size.efficiency[row.key], formatShare)),
  ]);
  showChanges('losses', losses, ['Ideal', 'Actual', 'Lost']);
}

/** @param {HistoryStep[]} rows */
function showHistory(rows) {
  const labels = [rows[0].from, ...rows.map((row) => row.to)];
  const line = { name: 'Run time', colour: '--mpi', values: [rows[0].before, ...rows.map((row) => row.after)] };
  byId('history').hidden = false;
  byId('history-plot').append(
    linePlot('Run time', [line], formatSeconds, { title: 'Run', labels, places: labels.map((_, index) => index) }));
  showTable(byId('history-table'), { rows, leftOut: 0 }, [
    textColumn('Run', (row) => row.to),
    numberColumn('Time', (row) => row.after, formatSeconds),
    numberColumn('Change', (row) => row.after - row.before, formatChange),
    textColumn('Largest part', (row) => (row.within_noise ? 'within noise' : row.changes[0].text)),
  ]);
}

/** @param {ComparedFrame[]} frames Each comes after its caller. */
function showFlames(frames) {
  /** @type {ComparedFlame[]} */
  const nodes = frames.map((frame) => ({ ...frame, time: Math.max(frame.before, frame.after), children: [] }));
  for (let index = nodes.length - 1; index > 0; index--) {
    const [caller, node] = [nodes[frames[index].caller], nodes[index]];
    caller.children.push(node);
    caller.time += node.time;
    caller.before += node.before;
    caller.after += node.after;
  }
  const most = nodes.reduce((largest, node) => Math.max(largest, Math.abs(node.after - node.before)), 1e-9);
  byId('flames').hidden = false;
  return new FlameGraph(byId('flame'), nodes[0], {
    describe: (/** @type {ComparedFlame} */ { before, after }) =>
      `${formatSeconds(before)}, then ${formatSeconds(after)} ${formatChange(after - before)}`,
    colour: (/** @type {ComparedFlame} */ { before, after }) => mix(mix(ink.paper, ink.line, 0.7),
      (after > before ? waitingColour : mpiColour).strong, 0.65 * Math.abs(after - before) / most),
  });
}

/** @param {ComparisonData} data */
function showComparison(data) {
  document.title = byId('program').textContent = [...new Set(data.runs.map((run) => run.program))].join(', ');
  showSentences('verdict', data.verdict);
  if (data.gate) byId('verdict').className = data.gate.result;
  showSentences('warnings', data.warnings);
  showSentences('notes', data.notes);
  if (data.history.length > 0) showHistory(data.history);
  if (data.scaling) showScaling(data.scaling, data.rows);
  showChanges('changes', data.changes, ['Before', 'After', 'Change']);
  if (data.flames.length > 1) showFlames(data.flames);
  showTable(byId('runs'), { rows: data.runs, leftOut: 0 }, [
    textColumn('Run', (run) => run.folder),
    numberColumn('Ranks', (run) => run.ranks),
    numberColumn('Threads', (run) => Math.round(run.threads)),
    numberColumn('Time', (run) => run.seconds, formatSeconds),
    numberColumn('Parallel efficiency', (run) => run.efficiency.parallel, formatShare),
  ]);
  return { data };
}

// For the browser's console, and for tests.
Object.assign(window, { page: showComparison(JSON.parse(String(byId('data').textContent))) });
