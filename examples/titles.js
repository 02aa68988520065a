// Reads several pages side by side, each in a session of its own. Usage: node titles.js URL...
import { launch, ReinsError } from 'reins-browser';

const browser = await launch();
const signal = AbortSignal.timeout(60_000);

/** @param {string} url @param {number} index */
async function titleOf(url, index) {
  try {
    const { data } = await browser.open({ url }, { session: `page${index}`, signal });
    return data.title;
  } catch (error) {
    if (error instanceof ReinsError) return `(${error.code})`;
    throw error;
  }
}

try {
  console.log((await Promise.all(process.argv.slice(2).map(titleOf))).join('\n'));
} finally {
  await browser.dispose();
}
