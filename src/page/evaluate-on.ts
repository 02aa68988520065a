// An element is known only in the agent's world, and a user's script runs in the page's. An event carries it across.
import { randomUUID } from 'node:crypto';
import { ReinsError } from '../base/errors.ts';
import { need } from '../engines/capabilities.ts';
import { describe } from './describe.ts';
import type { PageCall, Target } from './targets.ts';

/** Gives a script for the target's frame that runs `source`, a function or an expression in `el`, on the target. */
export async function scriptOn({ op, page }: PageCall, target: Target, source: string): Promise<string> {
  const { frame } = target.doc;
  const key = JSON.stringify(randomUUID());
  const catching = `addEventListener(${key}, (event) => { window[${key}] = event.composedPath()[0] }, { capture: true, once: true })`;
  const sending = `const element = this.node(${target.id});
    for (let root = element.getRootNode(); root.host; root = root.host.getRootNode()) if (root.mode === 'closed') return false;
    return element.dispatchEvent(new Event(${key}, { composed: true }))`;
  await page.ask(op, () => page.driver.evaluate(frame, catching));
  if (!(await page.ask(op, () => need(page.driver, 'agentScript')(frame, sending))))
    throw new ReinsError(
      'unsupported',
      `${describe(target)} is in a closed shadow root, which no script of the page can reach.`,
    );
  return `(async (el) => {
    delete window[${key}];
    return ((value) => (typeof value === 'function' ? value(el) : value))((${source.replace(/[\s;]+$/, '')}\n));
  })(window[${key}])`;
}
