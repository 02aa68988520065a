// The scripts that talk to inpage/tools/bridge.ts, which each document is given on first use.
import listeners from 'inpage:listeners';
import source from 'inpage:tools/bridge';
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { ReinsError } from '../../base/errors.ts';
import type { PageScripts } from '../driver.ts';

/** An expression for the document's bridge. */
export const BRIDGE = `window[Symbol.for("${randomUUID()}")]`;

/** What a script answers in a document that has no bridge yet. */
export const MISSING = 'missing';

/** How long a call may hold the session before other commands may run. */
const HOLD_MS = 150;

// The bridge shares its world with the page, so its answers are checked.
const request = z.object({
  id: z.number(),
  kind: z.enum(['fetch', 'xhr']),
  method: z.string(),
  url: z.string(),
  ended: z.object({ status: z.number(), failure: z.string(), cancelled: z.boolean() }).partial().optional(),
});
const status = z.object({
  documentId: z.string(),
  url: z.string(),
  title: z.string().catch(''),
  readyState: z.string(),
  blankText: z.string(),
  frames: z.number().catch(0),
  /** Counts moves through the document's own history. */
  moves: z.number(),
  /** When an element last took the focus or a press, in milliseconds since the epoch. */
  focusedAt: z.number(),
  /** The document has been told to unload, for `url` if a link or form named one. */
  leaving: z.object({ url: z.string().optional(), ageMs: z.number() }).optional(),
  popups: z.number(),
  errors: z.array(z.object({ text: z.string(), url: z.string(), line: z.number(), column: z.number() })).catch([]),
  requests: z.array(request).catch([]),
});
const answer = z.object({
  status,
  outcome: z.union([z.object({ json: z.string() }), z.object({ thrown: z.string() })]).optional(),
});

export type Status = z.infer<typeof status>;
export type Answer = z.infer<typeof answer>;

export function readAnswer(json: string): Answer {
  try {
    return answer.parse(JSON.parse(json));
  } catch (cause) {
    throw new ReinsError('failed', "The page's scripts have replaced builtins that Reins needs on WebKit.", {
      hint: 'Use --engine chrome or firefox for this page.',
      cause,
    });
  }
}

const CHANNEL = JSON.stringify(randomUUID());

/** A function that shows the agent, its `this`, the elements that listen for a press. */
export const REVEAL_LISTENERS = `function () { ${listeners}; for (const found of exports.collect(${CHANNEL})) this.reveal(found) }`;

export function installScript({ hook, agent }: PageScripts): string {
  const followListeners = `(() => { ${listeners}; exports.install(${CHANNEL}, () => {}) })()`;
  const start = `(scope) => { ${hook}; ${followListeners}; const { setTimeout, requestAnimationFrame, MessageChannel } = scope; return ${agent} }`;
  return `${BRIDGE} ??= (() => { ${source}; return exports.createBridge })()("${randomUUID()}", ${start}); return ${BRIDGE}.status()`;
}

export const STATUS_SCRIPT = `return ${BRIDGE}?.status() ?? "${MISSING}"`;

export interface Call {
  /** Names the call, so that asking again never runs it twice. */
  callId: number;
  documentId: string;
  /** A function's text. `this` is the agent. */
  work: string;
}

/** `collected` are the ids of the calls whose outcomes have arrived. */
export function callScript({ callId, documentId, work }: Call, collected: number[]): string {
  // `work` is passed in from outside the function, so that it sees none of these names.
  return `(function (work, done) {
    const bridge = ${BRIDGE};
    if (!bridge) return done("${MISSING}");
    if (bridge.documentId !== "${documentId}") return done(bridge.status());
    bridge.forget([${collected}]);
    bridge.run(${callId}, () => work.call(bridge.agent), ${HOLD_MS}, done);
  })(${work}, arguments[0])`;
}
