// The fixtures of playwright.js, and a person's browser on the dashboard: `page` on a desktop, and `phone`.
import { expect } from 'vitest';
import { test as base } from './playwright.js';

const personWith =
  (options) =>
  async ({ browser }, use) => {
    const page = await browser.newPage(options);
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    await use(page);
    await page.close();
    expect(errors).toEqual([]);
  };

export const test = base.extend({
  page: personWith({ viewport: { width: 1400, height: 800 } }),
  phone: personWith({ viewport: { width: 390, height: 750 }, isMobile: true, hasTouch: true, deviceScaleFactor: 2 }),
  agent: async ({ reins }, use) => {
    reins.env.REINS_DASHBOARD_PORT = '0';
    await use(reins);
    await reins.run('dashboard', 'stop');
  },
});

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const picture = (page) => page.getByRole('img', { name: /Live view/ });

export async function handOff(agent, ...args) {
  const { child, done } = agent.start('handoff', ...args);
  let heard = '';
  child.stderr.on('data', (text) => {
    heard += text;
  });
  await expect.poll(() => heard).toMatch(/http:\S+\n/);
  return { url: /http:\S+/.exec(heard)[0], done, child };
}

/** Opens the dashboard on the agent's session. */
export async function watch(agent, page, ...options) {
  await page.goto((await agent.json('--session', 'without-limits', 'dashboard', 'start', ...options)).url);
  await page.locator('.session', { hasText: agent.env.REINS_SESSION }).locator('.tab').first().click();
}

/** Where a point of the agent's page is on the person's screen. */
export async function placeOf(page, x, y) {
  await picture(page).waitFor();
  return page.locator('.picture').evaluate(
    (element, [across, down]) => {
      const box = element.getBoundingClientRect();
      const scale = box.width / element.style.getPropertyValue('--width');
      return [box.x + across * scale, box.y + down * scale];
    },
    [x, y],
  );
}

export const clickAt = async (page, x, y) => page.mouse.click(...(await placeOf(page, x, y)));

/** Lays the children of the body out in rows, so that the middle of the nth is at `rowAt(n)`. */
export const ROWS =
  '<style>body,form{margin:0} body>*,form>*{display:block;box-sizing:border-box;width:300px;height:50px;margin:0} form{height:auto}</style>';
export const rowAt = (index) => [40, 25 + 50 * index];
