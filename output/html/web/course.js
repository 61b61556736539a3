// For a summary, which has no slices: where the threads' time went, over the run.
import { byId, element, paragraph } from './elements.js';
import { formatMoment, formatPeriod, formatShare } from './format.js';
import { Grid } from './grid.js';
import { colours, ink } from './theme.js';

/** @param {{name: string, variable: string}} colour */
export function legendEntry({ name, variable }) {
  const swatch = element('i', {});
  swatch.style.background = `var(${variable})`;
  return element('span', {}, swatch, name);
}

/** @param {ReportData['course']} course */
export function showCourse(course) {
  byId('course').hidden = !course;
  if (!course) return;
  const { bins, limits } = course;
  const kinds = [...colours.slice(0, 3), { name: 'Idle', variable: '--line' }];
  /** @param {CourseBin} bin */
  const sharesOf = ({ parts }) => parts.map((part) => part / (parts.reduce((sum, one) => sum + one) || 1));
  byId('course-legend').append(...kinds.map(legendEntry));
  byId('course-limits').append(...limits.map((line) => paragraph(line)));
  new Grid(byId('course-bars')).show(bins.length === 0 ? null : {
    title: 'Shares of thread time over the run',
    columns: bins.length,
    rows: 1,
    place: (room) => ({ x: 0, y: 18, width: room, height: 140 }),
    describe: (column) => [formatPeriod(bins[column]),
      sharesOf(bins[column]).map((share, kind) => `${kinds[kind].name} ${formatShare(share)}`).join(', ')],
    paint(context, { y, width, height }) {
      const bar = width / bins.length;
      bins.forEach((bin, column) => {
        let top = y + height;
        sharesOf(bin).forEach((share, kind) => {
          context.fillStyle = kind < 3 ? colours[kind].strong : ink.line;
          context.fillRect(column * bar, top -= share * height, bar - 1, share * height);
        });
      });
      const { end } = bins[bins.length - 1];
      context.fillStyle = ink.faint;
      context.fillText(`${formatMoment(bins[0].begin, end / 100)} s`, 0, 7);
      context.textAlign = 'right';
      context.fillText(`${formatMoment(end, end / 100)} s`, width, 7);
    },
  });
}
