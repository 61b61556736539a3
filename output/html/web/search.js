// Finds the next and the longest slice of a name.
import { byId, element, inputById } from './elements.js';

const mostSuggestions = 2000;

/** A whole name means only itself, so that MPI_Wait does not find MPI_Waitall.
 * @param {Label[]} labels @param {string} query */
function matchingLabels(labels, query) {
  const text = query.trim().toLowerCase();
  /** @param {(label: Label) => boolean} test */
  const where = (test) => labels.flatMap((label, id) => (test(label) ? [id] : []));
  const named = where(({ name }) => name.toLowerCase() === text);
  return named.length > 0 ? named : where(({ name, site }) => `${name} ${site}`.toLowerCase().includes(text));
}

export class Search {
  /** @param {import('./timeline.js').Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.query = inputById('query');
    const names = [...new Set(timeline.source.labels.map(({ name }) => name))].slice(0, mostSuggestions);
    byId('names').append(...names.sort().map((value) => element('option', { value })));
    byId('search').addEventListener('submit', (event) => {
      event.preventDefault();
      this.find('next');
    });
    byId('find-longest').addEventListener('click', () => this.find('longest'));
  }

  // The selected slice, or else the window's beginning on the rank that was last gone to or is at the top.
  get start() {
    const { chosen, mark, layout } = this.timeline;
    if (chosen) return { ...chosen.row, level: chosen.level, time: chosen.item.begin };
    return { rank: (mark || layout.view.first).rank, thread: 0, level: -1, time: layout.begin };
  }

  /** @param {'next' | 'longest'} which */
  async find(which) {
    byId('search').setAttribute('aria-busy', 'true');
    await this.goToMatch(which);
    byId('search').setAttribute('aria-busy', 'false');
  }

  /** @param {'next' | 'longest'} which */
  async goToMatch(which) {
    const { timeline, query } = this;
    const { source, layout, chosen } = timeline;
    if (query.value.trim() === '' && chosen && 'label' in chosen.item) query.value = chosen.item.label.name;
    if (query.value.trim() === '') return query.focus();
    const labels = matchingLabels(source.labels, query.value);
    let found = await (which === 'next' ? source.findNext(labels, this.start, layout.threads) :
      source.findLongest(labels));
    const wraps = !found && which === 'next';
    if (wraps) found = await source.findNext(labels, { rank: 0, thread: 0, level: -1, time: -1 }, layout.threads);
    if (!found) return timeline.notify(`No slice has "${query.value}" in its name or source line.`);

    const row = await timeline.goTo(found, Math.max(2 * (found.end - found.begin), 100)) && layout.rowOf(found);
    if (!row) return undefined;
    const kept = timeline.itemOf({ ...found, time: found.begin });
    timeline.mark = null;
    timeline.reveal(row, found.level);
    timeline.select(kept && kept.item.begin === found.begin ? kept :
      { row, level: found.level, item: { ...found, label: source.labels[found.label], frame: null } });
    const remarks = [wraps && 'There was no later one, so this is the first.', which === 'next' && source.searchCaveat];
    return timeline.notify(remarks.filter(Boolean).join(' '));
  }
}
