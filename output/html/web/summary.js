// The top of the page: any verdict, what is missing, the findings and the efficiency tree.
import { byId, element, linkButton, paragraph } from './elements.js';
import { counted, formatKind, formatShare, formatTime } from './format.js';

/** @param {Finding} finding @param {GoTo} [goTo] */
function findingItem({ kind, isVerdict, ranks, gain, text, advice, worst }, goTo) {
  /** @param {number} time */
  const roughly = (time) => formatTime(Number(time.toPrecision(2))).replace(/([.]\d)0 |[.]0 /, '$1 ');
  const tags = [formatKind(kind), ranks, gain ? `gain about ${roughly(gain)}` : '']
    .filter(Boolean).map((tag) => element('span', { className: 'tag' }, tag));
  const last = paragraph(advice, 'advice');
  const item = element('li', { className: isVerdict ? 'verdict' : '' }, element('p', {}, ...tags, ' ', text), last);
  if (worst && goTo) {
    // The button's click reaches the item.
    last.append(' ', linkButton('Show the worst instance', () => {}));
    item.classList.add('goes');
    item.addEventListener('click', () => goTo(worst));
  }
  return item;
}

/** @param {Efficiency} efficiency @returns {HTMLElement} */
function efficiencyItem({ label, value, factors }) {
  const meter = value === null ? element('span', {}) :
    element('meter', { low: 0.6, high: 0.8, optimum: 1, value, title: label });
  return element('li', {},
    element('div', { className: 'factor' }, element('span', {}, label), meter, element('b', {}, formatShare(value))),
    element('ul', {}, ...factors.map(efficiencyItem)));
}

/** @param {Heading} heading */
export function showHeading({ program, size, run, isWhole, missing }) {
  document.title = `${program} - hpctrace`;
  byId('program').textContent = program || 'hpctrace report';
  byId('overview').textContent = size;
  byId('run').replaceChildren(...run.map((line) => paragraph(line)));
  const section = byId('missing');
  section.hidden = missing.rows.length === 0;
  section.classList.toggle('flawed', !isWhole);
  section.replaceChildren(...missing.rows.map((line) => paragraph(line)));
  if (!isWhole) section.prepend(element('h2', {}, 'This trace is not complete'));
  if (missing.leftOut > 0) section.append(paragraph(`And ${counted(missing.leftOut, 'more note')}.`));
}

/** @param {string[]} lines */
export function showVerdict(lines) {
  byId('verdict').hidden = lines.length === 0;
  byId('verdict').replaceChildren(...lines.map((line, index) => element(index === 0 ? 'h2' : 'p', {}, line)));
}

/** @param {ReportData} report @param {GoTo} [goTo] */
export function showFindings({ findings, coverage, efficiency, efficiencyNotes }, goTo) {
  byId('findings').replaceChildren(...findings.map((finding) => findingItem(finding, goTo)));
  byId('coverage').textContent = findings.length === 0 ? 'None.' : coverage;
  byId('factors').replaceChildren(element('ul', {}, efficiencyItem(efficiency)),
    paragraph(['Each figure is the product of those under it.', ...efficiencyNotes].join(' '), 'note'));
}
