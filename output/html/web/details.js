// All that is known of the selected slice or sample.
import { byId, element, linkButton, paragraph } from './elements.js';
import { counted, formatKind, formatThread, formatTime } from './format.js';
import { ServedSource } from './served_source.js';
import { ask } from './server.js';
import { unpackMessage } from './stretch.js';
import { describeItem, describeMessage } from './timeline_words.js';

const mostMessagesListed = 100;

/** @param {Frame | null} frame */
function framesFrom(frame) {
  const frames = [];
  for (; frame; frame = frame.caller) frames.push(frame);
  return frames;
}

/** @param {string} id @param {string} title @param {(Node | string)[][]} items */
function listPart(id, title, items) {
  return element('div', { id, hidden: items.length === 0 }, element('h3', {}, title),
    element('ul', { tabIndex: items.length > 10 ? 0 : -1 }, ...items.map((item) => element('li', {}, ...item))));
}

/** Which end of the message a slice is, if any.
 * @param {Message} message @param {Row} row @param {Slice} slice */
function roleIn({ from, to, sent, completed, posted, received }, { rank, thread }, { begin, end }) {
  if (from.rank === rank && ((sent === begin && from.thread === thread) || completed === begin)) return 'sender';
  const ends = received === Math.max(begin, end - 1) && to.thread === thread;
  return to.rank === rank && (ends || posted === begin) ? 'receiver' : null;
}

export class Details {
  /** @param {import('./timeline.js').Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.isServed = timeline.source instanceof ServedSource;
    this.panel = byId('selected');
    this.heading = element('div', { id: 'selected-what' });
    this.heading.setAttribute('aria-live', 'polite');
    this.parts = element('div', {});
    this.parts.style.display = 'contents';
    this.sourcePart = element('div', { id: 'selected-source' });
    this.panel.append(this.heading, this.parts, this.sourcePart);
    /** Settles once the panel is whole. */
    this.shown = Promise.resolve();
    timeline.addEventListener('select', () => {
      this.shown = this.show(timeline.chosen);
    });
  }

  // To what it waited for, or else to the other end of its message.
  async follow() {
    await this.shown;
    const link = this.timeline.chosen && this.panel.querySelector('#selected-waits button, #selected-messages button');
    if (link instanceof HTMLElement) link.click();
  }

  /** @param {import('./timeline.js').Chosen | null} chosen */
  async show(chosen) {
    this.panel.hidden = !chosen;
    this.panel.setAttribute('aria-busy', String(chosen !== null && this.isServed));
    if (!chosen) return;
    const { row, level, item } = chosen;
    const [name, place, timing] = describeItem(item, this.timeline.layout.whole, 1);
    this.heading.replaceChildren(element('h3', {}, name), paragraph(place),
      paragraph(`${timing}, on ${formatThread(row)}`));
    this.parts.replaceChildren(this.pathPart(item.frame));
    this.sourcePart.replaceChildren();
    if (!this.isServed) {
      if ('label' in item) this.parts.prepend(this.messagesPart(this.timeline.stretch.messages, row, item));
      this.heading.append(paragraph('hpctrace view also shows arguments, waits and source lines.', 'note'));
      return;
    }
    const own = framesFrom(item.frame).find((frame) => frame.place !== '');
    const [particulars] = await Promise.all([
      'label' in item && ask('slice', { rank: row.rank, thread: row.thread, level, from: item.begin, to: item.end }),
      this.showSource('label' in item && (item.label.siteId || !own) ? item.label.siteId : (own ? own.siteId : 0))]);
    if (this.timeline.chosen !== chosen) return;
    if (particulars && 'label' in item) this.addParticulars(particulars, row, item);
    this.panel.setAttribute('aria-busy', 'false');
  }

  /** @param {Particulars} particulars @param {Row} row @param {Slice} slice */
  addParticulars({ arguments: values, messages, waits, hasWaits }, row, slice) {
    const waitItem = (/** @type {Wait} */ { kind, length, partner, until }) => [
      `${formatTime(length)}, ${formatKind(kind)}: `, linkButton(`go to ${formatThread(partner)}`,
        () => this.timeline.goToMoment({ ...partner, begin: until - length, end: until }, until))];
    this.parts.prepend(listPart('selected-waits', 'It waited for', waits.map(waitItem)),
      this.messagesPart(messages.map(unpackMessage), row, slice),
      listPart('selected-arguments', 'Arguments', values.map(([name, value]) => [`${name} = ${value}`])));
    if (!hasWaits) this.heading.append(paragraph('Its waits will be known once the findings are.', 'note'));
  }

  /** @param {Message[]} messages @param {Row} row @param {Slice} slice */
  messagesPart(messages, row, slice) {
    const own = messages.filter((message) => roleIn(message, row, slice));
    const items = own.slice(0, mostMessagesListed).map((message) => {
      const { from, to, sent, received } = message;
      const sends = roleIn(message, row, slice) === 'sender';
      const span = { ...(sends ? to : from), begin: Math.min(sent, received), end: Math.max(sent, received) };
      return [`${describeMessage(message).join(': ')}; `, linkButton(sends ? 'go to its receipt' : 'go to its send',
        () => this.timeline.goToMoment(span, sends ? received : sent))];
    });
    if (own.length > items.length) items.push([`And ${counted(own.length - items.length, 'more message')}.`]);
    return listPart('selected-messages', 'Messages', items);
  }

  /** @param {Frame | null} innermost */
  pathPart(innermost) {
    const items = framesFrom(innermost).map(({ name, place, siteId }) =>
      [`${name} `, this.isServed && place ? linkButton(place, () => this.showSource(siteId)) : place]);
    return listPart('selected-path', 'Call path, innermost first', items);
  }

  /** @param {number} site */
  async showSource(site) {
    const { chosen } = this.timeline;
    /** @type {SourceLines | null} */
    const source = await ask('source', { site });
    if (!source || this.timeline.chosen !== chosen) return;
    const lines = source.lines.map((text, at) => element(source.first + at === source.line ? 'mark' : 'span', {},
      `${String(source.first + at).padStart(5)}  ${text}\n`));
    this.sourcePart.replaceChildren(element('h3', {}, source.file), element('pre', { tabIndex: 0 }, ...lines),
      paragraph(source.note, 'note'));
  }
}
