// What the page's buttons do.

import * as z from 'zod';
import { ReinsError, toReinsError } from '../base/errors.ts';
import { Operation } from '../base/operation.ts';
import { COMMAND } from '../commands/registry.ts';
import { endFileRequest } from '../live/file-request.ts';
import type { Command } from '../pipeline/command.ts';
import { execute } from '../pipeline/execute.ts';
import { maskForViewers } from '../pipeline/redact.ts';
import type { Handoff, Runtime } from '../pipeline/runtime.ts';
import type { Session } from '../session/session.ts';
import type { Tab } from '../session/tab.ts';
import { asOwner, type Grant, handoffOf, needTab } from './access.ts';
import { giveFiles } from './files.ts';
import { fitTab } from './fit.ts';
import { type Action, LONGEST_NOTE, type Outcome, type TabLocation } from './protocol.ts';
import { outcomeOf } from './wording.ts';

const PAGE_LIMIT_MS = 25_000;
const session = z.string();
const optional = z.string().optional();
const place = { session, tab: optional };
const id = z.string();
const side = z.int().min(200).max(2000);
const area = z.object({ x: z.number(), y: z.number(), width: z.number().min(0), height: z.number().min(0) });

const ACTION = z.discriminatedUnion('do', [
  z.object({ do: z.literal('create'), session, url: optional, engine: optional, provider: optional }),
  z.object({ do: z.enum(['close', 'newTab']), session }),
  z.object({ do: z.enum(['back', 'forward', 'reload', 'closeTab', 'giveFiles', 'giveNoFiles']), ...place }),
  z.object({ do: z.literal('open'), url: z.string(), ...place }),
  z.object({ do: z.literal('dialog'), accept: z.boolean(), text: optional, ...place }),
  z.object({ do: z.literal('signIn'), username: z.string(), password: z.string(), ...place }),
  z.object({ do: z.literal('fit'), width: side, height: side, scale: z.number().min(1).max(2), ...place }),
  z.object({ do: z.literal('mark'), id, area }),
  z.object({ do: z.literal('done'), id, note: z.string().max(LONGEST_NOTE).optional() }),
  z.object({ do: z.enum(['confirm', 'deny', 'decline']), id }),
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
  // The next question has a banner of its own.
  if (error && !error.data?.confirmation_required) throw error;
  return command === COMMAND.tabNew && data && 'tabId' in data ? { tab: String(data.tabId) } : {};
}

async function signIn(
  op: Operation,
  session: Session,
  tab: Tab,
  { username, password }: { username: string; password: string },
) {
  const origin = tab.asksForLogin;
  if (!origin) throw new ReinsError('not_found', 'The page no longer asks for a sign-in.');
  session.secrets.stored.add(password).add(Buffer.from(`${username}:${password}`).toString('base64'));
  await session.pageSetup.change(op, tab, true, () => ({ credentials: { username, password, origin } }));
  await tab.page.driver.reload();
}

/** Like the mouse and the keyboard, a browser's own buttons and prompts work while the tab is handed over. */
async function useBrowser(
  runtime: Runtime,
  grant: Grant,
  action: Action & TabLocation,
  op: Operation,
): Promise<unknown> {
  const { session, tab } = needTab(runtime, grant, action);
  const { page } = tab;
  switch (action.do) {
    case 'dialog':
      return page.driver.answerDialog(action.accept, action.text);
    case 'signIn':
      return signIn(op, session, tab, action);
    case 'giveFiles':
      return giveFiles(op, page);
    case 'giveNoFiles':
      return endFileRequest(page);
    case 'fit': {
      const handoff = handoffOf(runtime, tab);
      return (
        handoff && fitTab(handoff, tab, { width: action.width, height: action.height, deviceScaleFactor: action.scale })
      );
    }
    case 'reload':
      return page.driver.reload();
    default:
      return page.driver.traverse(action.do === 'back' ? -1 : 1);
  }
}

function findHandoff(runtime: Runtime, grant: Grant, id: string): Handoff {
  const handoff = [...runtime.handoffs].find((each) => each.id === id);
  if (handoff && (grant.role === 'owner' || grant.handoff === handoff)) return handoff;
  throw new ReinsError('not_found', 'This hand-off has already ended.');
}

async function create(
  runtime: Runtime,
  grant: Grant,
  { session, url, engine, provider }: Extract<Action, { do: 'create' }>,
): Promise<Outcome> {
  asOwner(grant);
  if (runtime.sessions.peek(session)) throw new ReinsError('usage', 'A session with this name is already running.');
  const failure = await run(runtime, grant, COMMAND.open, { url }, { session, engine, provider }).catch(
    (error: unknown) => outcomeOf(toReinsError(error)),
  );
  return { ...failure, session: runtime.sessions.peek(session)?.name };
}

export async function perform(runtime: Runtime, grant: Grant, given: unknown): Promise<Outcome> {
  const { data: action } = ACTION.safeParse(given);
  if (!action) throw new ReinsError('usage', 'The dashboard does not know this action.');
  switch (action.do) {
    case 'create':
      return create(runtime, grant, action);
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
      findHandoff(runtime, grant, action.id).finish(action.note?.trim() ?? '');
      return {};
    case 'decline':
      findHandoff(runtime, grant, action.id).fail(
        new ReinsError('denied', 'The person declined. The tab is yours again.'),
      );
      return {};
    case 'mark': {
      const { mark, session } = findHandoff(runtime, grant, action.id);
      return { mark: maskForViewers(runtime, session, await mark?.(action.area)) };
    }
    default: {
      using op = new Operation(PAGE_LIMIT_MS);
      await op.race(useBrowser(runtime, grant, action, op));
      return {};
    }
  }
}
