// The time of each step of the program's main loop.
import { byId, paragraph } from './elements.js';
import { formatCount, formatMoment, formatTime } from './format.js';
import { Grid } from './grid.js';
import { ink, workColour } from './theme.js';

const stepsGrid = new Grid(byId('step-bars'));

/** @param {StepPoint[]} points @param {number} from @param {number} to */
function slowestOf(points, from, to) {
  let slowest = Math.max(Math.floor(from), 0);
  for (let at = slowest; at < Math.min(to, points.length); at++) {
    if (points[at].longest > points[slowest].longest) slowest = at;
  }
  return slowest;
}

/** @param {StepsData} steps @param {GoTo} [goTo] @returns {import('./grid.js').Chart} */
function stepsChart({ points, median }, goTo) {
  const most = points[slowestOf(points, 0, points.length)].longest;
  const last = points[points.length - 1];
  return {
    title: 'Time by step',
    columns: points.length,
    rows: 1,
    place: (room) => ({ x: 60, y: 18, width: Math.min(room - 60, 40 * points.length), height: 110 }),
    pick: (at, row, [reach]) => [reach < 0.3 ? at : slowestOf(points, at - 3 * reach, at + 3 * reach), 0],
    choose: goTo && ((column) => goTo(points[column].slowest)),
    describe(column) {
      const { index, count, which, shortest, longest, slowest } = points[column];
      return [`Step ${which}: ${formatTime(longest)}`,
        count > 1 ?
          `Slowest of steps ${index} to ${index + count - 1}; the quickest took ${formatTime(shortest)}` : '',
        `From ${formatMoment(slowest.begin, longest / 10)} s`];
    },
    paint(context, { x, y, width, height }) {
      const bar = width / points.length;
      /** @param {number} time */
      const top = (time) => y + height * (1 - time / most);
      context.fillStyle = workColour.strong;
      points.forEach(({ longest }, at) => context.fillRect(Math.floor(x + at * bar), top(longest),
        bar > 4 ? bar - 1 : Math.ceil(bar), y + height - top(longest)));
      context.fillStyle = ink.text;
      context.fillRect(x, Math.round(top(median)), width, 1);
      context.fillStyle = ink.faint;
      context.fillText(formatTime(most), 0, y + 4);
      if (top(median) > y + 18) context.fillText(formatTime(median), 0, Math.min(top(median), y + height - 5));
      context.fillText('step 0', x, 7);
      context.textAlign = 'right';
      if (width > 100) context.fillText(formatCount(last.index + last.count - 1), x + width, 7);
    },
  };
}

/** @param {StepsData | null} steps @param {GoTo} [goTo] */
export function showSteps(steps, goTo) {
  byId('steps').hidden = !steps;
  if (!steps) return;
  const { points, lines } = steps;
  byId('step-lines').replaceChildren(...lines.map((line) => paragraph(line)));
  byId('step-note').textContent = points.length === 0 ? '' : 'The line is the median.' +
    (points[0].count > 1 ? ` Summary: each bar is the slowest of ${points[0].count} steps.` : '');
  stepsGrid.show(points.length > 0 ? stepsChart(steps, goTo) : null, [slowestOf(points, 0, points.length), 0]);
}
