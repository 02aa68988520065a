// What the page's buttons do.

import * as z from 'zod';
import { ReinsError } from '../base/errors.ts';
import { Operation } from '../base/operation.ts';
import { COMMAND } from '../commands/registry.ts';
import type { Command } from '../pipeline/command.ts';
import { execute } from '../pipeline/execute.ts';
import type { Runtime } from '../pipeline/runtime.ts';
import { asOwner, findTab, type Grant } from './access.ts';
import type { Action, Outcome, TabLocation } from './protocol.ts';

const PAGE_LIMIT_MS = 25_000;
const session = z.string();
const optional = z.string().optional();
const place = { session, tab: optional };

const ACTION = z.discriminatedUnion('do', [
  z.object({ do: z.literal('create'), session, url: optional, engine: optional, provider: optional }),
  z.object({ do: z.enum(['close', 'newTab']), session }),
  z.object({ do: z.enum(['back', 'forward', 'reload', 'closeTab']), ...place }),
  z.object({ do: z.literal('open'), url: z.string(), ...place }),
  z.object({ do: z.literal('dialog'), accept: z.boolean(), text: optional, ...place }),
  z.object({ do: z.enum(['confirm', 'deny', 'done', 'decline']), id: z.string() }),
]) satisfies z.ZodType<Action>;

/** Through the pipeline, so that a session's limits hold here too. */
async function run(
  runtime: Runtime,
  grant: Grant,
  command: Command,
  input: object,
  given: object = {},
): Promise<Outcome> {
  const { caller, options } = asOwner(grant);
  const chosen = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const call = { command, input: { ...input }, options: { ...options, ...chosen } };
  const { error, data } = await execute(runtime, call, caller);
  if (error) throw error;
  return command === COMMAND.tabNew && data && 'tabId' in data ? { tab: String(data.tabId) } : {};
}

/** Like the mouse and the keyboard, a browser's own buttons work while the tab is handed over. */
async function pressButton(runtime: Runtime, grant: Grant, action: Action & TabLocation): Promise<Outcome> {
  const page = findTab(runtime, grant, action)?.tab.page;
  if (!page) throw new ReinsError('tab_gone', 'The tab has closed.');
  using op = new Operation(PAGE_LIMIT_MS);
  if (action.do === 'dialog') await op.race(page.driver.answerDialog(action.accept, action.text));
  else if (action.do === 'reload') await op.race(page.driver.reload());
  else await op.race(page.driver.traverse(action.do === 'back' ? -1 : 1));
  return {};
}

function endHandoff(runtime: Runtime, grant: Grant, id: string, isDone: boolean): Outcome {
  const handoff = [...runtime.handoffs].find((each) => each.id === id);
  if (!handoff || (grant.role === 'guest' && grant.handoff !== handoff))
    throw new ReinsError('not_found', 'This hand-off has already ended.');
  handoff.end(isDone ? undefined : new ReinsError('denied', 'The person declined. The tab is yours again.'));
  return {};
}

export async function perform(runtime: Runtime, grant: Grant, given: unknown): Promise<Outcome> {
  const { data: action } = ACTION.safeParse(given);
  if (!action) throw new ReinsError('usage', 'The dashboard does not know this action.');
  switch (action.do) {
    case 'create': {
      const { session, url, engine, provider } = action;
      asOwner(grant);
      if (runtime.sessions.peek(session)) throw new ReinsError('usage', 'A session with this name is already running.');
      return run(runtime, grant, COMMAND.open, { url }, { session, engine, provider });
    }
    case 'close':
      return run(runtime, grant, COMMAND.close, {}, { session: action.session });
    case 'newTab':
      return run(runtime, grant, COMMAND.tabNew, {}, { session: action.session });
    case 'closeTab':
      return run(runtime, grant, COMMAND.tabClose, {}, { session: action.session, tab: action.tab });
    case 'open':
      return run(runtime, grant, COMMAND.open, { url: action.url }, { session: action.session, tab: action.tab });
    case 'confirm':
    case 'deny':
      return run(runtime, grant, COMMAND[action.do], { id: action.id });
    case 'done':
    case 'decline':
      return endHandoff(runtime, grant, action.id, action.do === 'done');
    default:
      return pressButton(runtime, grant, action);
  }
}
