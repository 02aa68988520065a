// Times how long a login that a page changes, with no command under way, takes to reach the --restore file.
// Usage: node scripts/time-saving.js. Needs a build. Exits 1 if one takes two seconds.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median, OFFLINE_FLAGS, openLab } from './support/lab.js';

const ROUNDS = 10;
const LIMIT_MS = 2000;
const GIVE_UP_MS = 30_000;
const WRITERS = {
  cookie: 'document.cookie = "token=" + token',
  localStorage: 'localStorage.token = token',
  sessionStorage: 'sessionStorage.token = token',
  IndexedDB: 'opening.result.transaction("logins", "readwrite").objectStore("logins").put(token, "token")',
};
// One request that never ends carries the changes, so nothing tells Reins of them.
const PAGE = `<script>
  const opening = indexedDB.open('app');
  opening.onupgradeneeded = () => opening.result.createObjectStore('logins');
  opening.onsuccess = () => { new EventSource('/changes').onmessage = ({ data }) => eval(data) };
</script>`;

/** @type {import('node:http').ServerResponse | undefined} */
let changes;
const lab = await openLab((request, response) => {
  if (request.url === '/changes') changes = response.writeHead(200, { 'content-type': 'text/event-stream' });
  else response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
});
Object.assign(lab.env, { REINS_ARGS: OFFLINE_FLAGS.join('\n') });
const saved = () => readFile(join(lab.home, '.reins/sessions/shop.json'), 'utf8').catch(() => '');

try {
  await lab.ok('--restore', 'shop', 'open', lab.origin);
  for (const [place, writer] of Object.entries(WRITERS)) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
      // Each change falls at another moment between two checkpoints.
      await sleep(1000 * (round / ROUNDS));
      const token = `${place}-${round}-token`;
      const started = performance.now();
      changes?.write(`data: { const token = "${token}"; ${writer} }\n\n`);
      while (!(await saved()).includes(token) && performance.now() - started < GIVE_UP_MS) await sleep(10);
      times.push(performance.now() - started);
    }
    const slowest = Math.max(...times);
    console.log(`${place}: median ${Math.round(median(times))} ms, slowest ${Math.round(slowest)} ms`);
    if (slowest >= LIMIT_MS) process.exitCode = 1;
  }
} finally {
  await lab.close();
}
