// The top of the page: what is missing, the findings and the efficiency tree.
/* global byId, element, counted, formatShare, makeClickable */
/* exported showSummary */
'use strict';

function showMissing({ missing, isWhole }) {
  const section = byId('missing');
  section.hidden = missing.rows.length === 0;
  section.classList.toggle('flawed', !isWhole);
  if (!isWhole) section.append(element('h2', {}, 'This trace is not complete'));
  section.append(...missing.rows.map((line) => element('p', {}, line)));
  if (missing.leftOut > 0) section.append(element('p', {}, `And ${counted(missing.leftOut, 'more note')}.`));
}

function findingItem({ text, advice, worst }, goTo) {
  const item = element('li', {}, element('p', {}, text), element('p', { className: 'advice' }, advice));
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
  showMissing(data);
  byId('program').textContent = data.program || 'hpctrace report';
  byId('overview').textContent = `${data.size}. ${data.tracerEstimate}`;
  byId('run').append(...data.run.map((line) => element('p', {}, line)));
  byId('findings').append(...data.findings.map((finding) => findingItem(finding, goTo)));
  if (data.findings.length === 0) byId('findings').after('None.');
  byId('efficiency').append(element('ul', {}, efficiencyItem(data.efficiency)),
    element('p', { className: 'note' }, 'Each figure is the product of those under it.'));
}
