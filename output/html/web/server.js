// Questions to `hpctrace view`. The addresses are relative, so they carry its token.
import { byId } from './elements.js';

/**
 * Null if there is no answer. The page then says why.
 * @param {string} what @param {Record<string, number | string>} query @param {string} [body] Makes it a POST.
 * @returns {Promise<any>}
 */
export async function ask(what, query = {}, body = undefined) {
  const parameters = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  let trouble = 'hpctrace view does not answer. Check that it and your ssh tunnel still run. ' +
    'If it was started again, open its new address.';
  try {
    const reply = await fetch(`${what}?${parameters}`, body === undefined ? {} : { method: 'POST', body });
    if (reply.ok) {
      byId('trouble').hidden = true;
      return await reply.json();
    }
    trouble = await reply.text();
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  byId('trouble').hidden = false;
  byId('trouble').textContent = trouble;
  return null;
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resume) => setTimeout(resume, milliseconds));
}
