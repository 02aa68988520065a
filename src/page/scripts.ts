import agent from 'inpage:agent';
import hook from 'inpage:hook';
import { randomUUID } from 'node:crypto';
import type { PageScripts } from '../engines/driver.ts';

/** The name of the events by which the agent and the hook talk. A page cannot guess it. */
const channel = JSON.stringify(randomUUID());

export const PAGE_SCRIPTS: PageScripts = {
  hook: `(() => { ${hook}; exports.install(${channel}) })()`,
  agent: `(() => { ${agent}; return exports.createAgent(${channel}) })()`,
};
