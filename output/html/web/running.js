// For a job that still runs: where each rank is now.
import { byId, inputById } from './elements.js';
import { ask, pause } from './server.js';

export async function followJob() {
  byId('now').hidden = false;
  byId('reload').addEventListener('click', async () => {
    inputById('reload').disabled = true;
    if (await ask('reload', {}, '')) location.reload();
    inputById('reload').disabled = false;
  });
  for (;;) {
    const asked = Date.now();
    /** @type {{lines: string[], isRunning: boolean} | null} */
    const now = document.hidden ? null : await ask('where');
    if (now) byId('places').textContent = [...(now.isRunning ? [] : ['The job has ended.']), ...now.lines].join('\n');
    if (now && !now.isRunning) return;
    // Each question makes all nodes store what they hold.
    await pause(Math.max(5000, 10 * (Date.now() - asked)));
  }
}
