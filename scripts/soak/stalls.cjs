// Preloaded into the daemon. It writes the longest stall of the event loop, in milliseconds, to `stall` in the home.
// SIGUSR2 starts the measurement anew.
const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { isMainThread } = require('node:worker_threads');

const TICK_MS = 10;

/** How long this thread has waited for a processor, which is the machine's doing. Only Linux tells. */
function starvedMs() {
  if (process.platform !== 'linux') return 0;
  return Number(readFileSync('/proc/thread-self/schedstat', 'utf8').split(' ')[1]) / 1e6;
}

if (isMainThread && process.argv[1]?.endsWith('daemon.js')) {
  let longest = 0;
  /** @type {number | undefined} */
  let before;
  process.on('SIGUSR2', () => {
    longest = 0;
  });
  setInterval(() => {
    const now = performance.now() - starvedMs();
    const stall = now - (before ?? now) - TICK_MS;
    before = now;
    if (stall <= longest) return;
    longest = stall;
    writeFileSync(join(process.env.HOME ?? '', 'stall'), String(stall));
  }, TICK_MS).unref();
}
