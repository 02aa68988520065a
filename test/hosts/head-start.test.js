import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { ON_UNIX } from '../support/needs.js';
import { browsersOf, daemonOf } from '../support/processes.js';
import { test } from '../support/reins.js';

test('a new daemon starts the last browser early, and ends it if another is wanted', ON_UNIX, async ({ alone }) => {
  const coldOpen = async (...args) => {
    await alone.ok('open', ...args);
    const [agent, offset] = await alone.js('[navigator.userAgent, new Date().getTimezoneOffset()]');
    const browsers = browsersOf(await daemonOf(alone)).length;
    const folders = readdirSync(alone.home).filter((name) => name.startsWith('reins-profile-')).length;
    expect([browsers, folders]).toEqual([1, 1]);
    await alone.ok('close');
    const log = () => readFileSync(`${alone.home}/.reins/logs/default.log`, 'utf8').split(' started as ').at(-1);
    await expect.poll(log).toContain('stopping');
    return { agent, offset, isEarly: log().includes('was started early') };
  };
  expect(await coldOpen()).toMatchObject({ isEarly: false });
  expect(await coldOpen({ env: { TZ: 'Asia/Tokyo' } })).toMatchObject({ isEarly: true, offset: -540 });
  alone.file('reins.json', '{"userAgent": "Changed"}');
  expect(await coldOpen()).toMatchObject({ isEarly: false, agent: 'Changed' });
  expect(await coldOpen('--user-agent', 'Changed')).toMatchObject({ isEarly: false });
});
