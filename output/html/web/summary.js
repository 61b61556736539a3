// The top of the page: any verdict, what is missing, the findings and the efficiency tree.
/* global byId, element, counted, formatShare, formatTime, makeClickable */
/* exported showSummary */
'use strict';

function showVerdict(lines) {
  byId('verdict').hidden = lines.length === 0;
  byId('verdict').append(...lines.map((line, index) => element(index === 0 ? 'h2' : 'p', {}, line)));
}

function showMissing({ missing, isWhole }) {
  const section = byId('missing');
  section.hidden = missing.rows.length === 0;
  section.classList.toggle('flawed', !isWhole);
  if (!isWhole) section.append(element('h2', {}, 'This trace is not complete'));
  section.append(...missing.rows.map((line) => element('p', {}, line)));
  if (missing.leftOut > 0) section.append(element('p', {}, `And ${counted(missing.leftOut, 'more note')}.`));
}

function findingItem({ kind, isVerdict, ranks, gain, text, advice, worst }, goTo) {
  const roughly = (time) => formatTime(Number(time.toPrecision(2))).replace(/([.]\d)0 |[.]0 /, '$1 ');
  const tags = [kind.replace('_', ' '), ranks, gain && `gain about ${roughly(gain)}`]
    .filter(Boolean).map((tag) => element('span', { className: 'tag' }, tag));
  const item = element('li', { className: isVerdict ? 'verdict' : '' },
    element('p', {}, ...tags, ' ', text), element('p', { className: 'advice' }, advice));
  if (worst) {
    item.lastChild.append(' ', element('span', { className: 'link' }, 'Show the worst instance'));
    makeClickable(item, () => goTo(worst));
  }
  return item;
}

function efficiencyItem({ label, value, factors }) {
  const meter = value === null ? element('span', {}) : element('meter', { low: 0.6, high: 0.8, optimum: 1, value });
  return element('li', {},
    element('div', { className: 'factor' }, element('span', {}, label), meter, element('b', {}, formatShare(value))),
    element('ul', {}, ...factors.map(efficiencyItem)));
}

function showSummary(data, goTo) {
  document.title = `${data.program} - hpctrace report`;
  showVerdict(data.verdict);
  showMissing(data);
  byId('program').textContent = data.program || 'hpctrace report';
  byId('overview').textContent = data.size;
  byId('run').append(...data.run.map((line) => element('p', {}, line)));
  byId('findings').append(...data.findings.map((finding) => findingItem(finding, goTo)));
  byId('coverage').textContent = data.findings.length === 0 ? 'None.' : data.coverage;
  byId('efficiency').append(element('ul', {}, efficiencyItem(data.efficiency)),
    element('p', { className: 'note' }, ['Each figure is the product of those under it.', ...data.efficiencyNotes]
      .join(' ')));
}
