import { arg } from '../../base/argument.ts';
import { except, hasCode, ReinsError } from '../../base/errors.ts';
import { resolvePath } from '../../base/home.ts';
import { Operation } from '../../base/operation.ts';
import { count, oneLine, quote, shorten } from '../../base/text.ts';
import { urlMatcher } from '../../base/urls.ts';
import { waitForLoadState, waitForNetworkIdle } from '../../page/navigation.ts';
import { describeRequest } from '../../page/notices.ts';
import { waitOut } from '../../page/report/wait-out.ts';
import { findNow } from '../../page/targets.ts';
import { command, READS_TAB, type TabContext } from '../../pipeline/command.ts';
import { copyTo } from '../../store/files.ts';
import { showsText } from '../shared/shown-text.ts';

/** Time past the wait's own limit, in which to read the page for the report. */
const REPORTING_MS = 5000;

interface WaitResult {
  waited: 'work' | 'timeout' | 'selector' | 'text' | 'text-gone' | 'url' | 'load' | 'function' | 'download';
  ms?: number;
  selector?: string;
  text?: string;
  url?: string;
  state?: string;
  result?: unknown;
  path?: string;
  bytes?: number;
}

interface Condition {
  /** Follows "waiting for". */
  description: string;
  /** Gives the result once the condition holds. */
  check(context: TabContext): Promise<WaitResult | undefined | false>;
}

const STATES = ['visible', 'hidden', 'attached', 'detached'] as const;

const forElement = (selector: string, state: (typeof STATES)[number]): Condition => ({
  description: `${oneLine(selector)} to be ${state}`,
  async check(context) {
    const wantsAbsence = state === 'hidden' || state === 'detached';
    const target = await findNow(context, selector).catch(wantsAbsence ? except('stale_ref') : except());
    const isThere =
      target &&
      (state === 'attached' ||
        state === 'detached' ||
        (await context.page.call(context.op, target.doc, 'state', target.id).catch(except('stale_ref')))?.visible);
    return Boolean(isThere) !== wantsAbsence && { waited: 'selector', selector, state };
  },
});

const forText = (text: string, isWanted: boolean): Condition => ({
  description: `the text ${quote(text)}${isWanted ? '' : ' to go'}`,
  async check(context) {
    const isShown = await showsText(context, text);
    return isShown === isWanted && { waited: isWanted ? 'text' : 'text-gone', text };
  },
});

const forUrl = (pattern: string): Condition => ({
  description: `a URL like ${oneLine(pattern)}`,
  async check({ op, page }) {
    if (!urlMatcher(pattern)(page.url)) return false;
    await waitForLoadState(op, page, 'domcontentloaded');
    return { waited: 'url', url: page.url };
  },
});

const forLoad = (state: 'load' | 'domcontentloaded' | 'networkidle'): Condition => ({
  description: state,
  async check({ op, page }) {
    await (state === 'networkidle' ? waitForNetworkIdle(op, page) : waitForLoadState(op, page, state));
    return { waited: 'load', state };
  },
});

function forScript(script: string): Condition {
  const condition: Condition = {
    description: 'the script to be true',
    async check({ op, page }) {
      const source = `(async (value) => (typeof value === 'function' ? await value() : await value) || false)((${script.replace(/;\s*$/, '')}\n))`;
      try {
        const { value, unserializable } = await page.ask(op, () => page.driver.evaluate(page.scope.frame, source));
        return value !== false && { waited: 'function', result: value ?? unserializable };
      } catch (error) {
        // What it reads may simply not exist yet.
        if (!hasCode(error, 'evaluation_failed') || /SyntaxError/.test(error.message)) throw error;
        condition.description = `the script to be true (${oneLine(error.message.split('\n', 1)[0] ?? '')})`;
        return false;
      }
    },
  };
  return condition;
}

const forDownload = (destination: string | undefined): Condition => ({
  description: 'a download',
  async check({ op, page, session }) {
    const download = session.downloads.claim(page);
    if (!download) return false;
    const { path, bytes } = await op.race(download.saved);
    if (destination) await copyTo(path, destination);
    return { waited: 'download', path: destination ?? path, bytes };
  },
});

function timedOut({ page, settings }: TabContext, waitingFor: string): ReinsError {
  const pending = [...page.inFlight].slice(0, 3).map((request) => describeRequest(request, page.url));
  const hint = [
    `The page is at ${oneLine(shorten(page.url, 200))}.`,
    ...(pending.length ? [`Requests in flight: ${pending.join(', ')}`] : []),
  ];
  return new ReinsError('timeout', `Wait timed out after ${settings.timeout}ms, waiting for ${waitingFor}.`, {
    hint: hint.join('\n'),
  });
}

const timeLeft = ({ op, settings }: TabContext) => Math.max(1, settings.timeout - op.elapsedMs);

async function waitFor(context: TabContext, condition: Condition): Promise<WaitResult> {
  using op = new Operation(timeLeft(context), context.op.signal);
  try {
    const check = async () => (await condition.check({ ...context, op }).catch(except('document_gone'))) || undefined;
    return (await op.poll(check)) as WaitResult;
  } catch (error) {
    throw hasCode(error, 'timeout') ? timedOut(context, condition.description) : error;
  }
}

async function waitForWork(context: TabContext): Promise<WaitResult> {
  const pending = await waitOut(context.op, context.page, context.shown, timeLeft(context));
  if (pending.length) throw timedOut(context, pending.slice(0, 3).join(', '));
  return { waited: 'work' };
}

async function pause({ op }: TabContext, ms: number): Promise<WaitResult> {
  await op.sleep(ms);
  return { waited: 'timeout', ms };
}

const pauseOf = (target: string | undefined) =>
  target !== undefined && /^\d+$/.test(target) ? Number(target) : undefined;

const POLICY_NAMES = {
  url: 'waitforurl',
  load: 'waitforloadstate',
  fn: 'waitforfunction',
  download: 'waitfordownload',
};

const wait = command({
  words: 'wait',
  summary: 'Wait for work under way, or an element, text, URL, script, download or time',
  details:
    'Actions wait for their own effects. With no argument, this sees slower work that a report named to its end.',
  examples: [
    'wait',
    'wait "#results"',
    'wait --text "Order placed"',
    'wait --url "**/dashboard"',
    'wait --download report.csv',
    'wait 500',
  ],
  args: {
    target: arg
      .text('A selector, or milliseconds; with --download, where to save the file')
      .optional()
      .named('SEL|MS')
      .with({ kindFor: ({ download }) => (download ? 'path' : 'selector') }),
  },
  flags: {
    state: arg.choice(STATES, 'What the element should be').default('visible'),
    text: arg.text('Until the page shows this text').optional().short('t'),
    textGone: arg.text('Until the page no longer shows this text').optional().named('TEXT'),
    url: arg.text('Until the URL contains this, or matches it as a glob').optional().short('u').named('PATTERN'),
    load: arg
      .choice(['load', 'domcontentloaded', 'networkidle'], 'Until the page reaches this state')
      .optional()
      .short('l'),
    fn: arg.text('Until this JavaScript expression is true').optional().short('f').named('SCRIPT'),
    download: arg.flag("Until the tab's latest download, or else its next, has finished").short('d'),
  },
  ...READS_TAB,
  policy: {
    all: ['wait', 'eval', 'download'],
    of: ({ fn, download }) => [
      'wait',
      ...(fn === undefined ? [] : (['eval'] as const)),
      ...(download ? (['download'] as const) : []),
    ],
  },
  policyNames: {
    all: Object.values(POLICY_NAMES),
    of: (input) =>
      Object.entries(POLICY_NAMES).flatMap(([key, name]) =>
        (input[key as keyof typeof POLICY_NAMES] ?? false) === false ? [] : name,
      ),
  },
  profiles: ['core'],
  role: 'step',
  deadlineMs: ({ target }, { timeout }) => (pauseOf(target) ?? 0) + timeout + REPORTING_MS,
  async run({ target, state, text, textGone, url, load, fn, download }, context): Promise<WaitResult> {
    const { cwd, env } = context.caller;
    const ms = download ? undefined : pauseOf(target);
    const conditions = [
      download
        ? forDownload(target && resolvePath(target, cwd, env))
        : target !== undefined && forElement(target, state),
      text !== undefined && forText(text, true),
      textGone !== undefined && forText(textGone, false),
      url !== undefined && forUrl(url),
      load && forLoad(load),
      fn !== undefined && forScript(fn),
    ].filter((condition) => typeof condition === 'object');
    const [condition] = conditions;
    if (conditions.length > 1)
      throw new ReinsError('usage', '`wait` takes one thing to wait for.', { hint: 'See `reins wait --help`.' });
    if (!condition) return context.act(() => waitForWork(context), { kind: 'wait' });
    const waiting = () => (ms === undefined ? waitFor(context, condition) : pause(context, ms));
    return context.settings.report ? context.act(waiting, { kind: 'wait' }) : waiting();
  },
  render: ({ waited, ms, selector = '', state, text = '', url = '', path = '', bytes = 0 }) =>
    `✓ ${
      {
        work: 'Nothing is under way any more',
        timeout: `Waited ${ms} ms`,
        selector: `${oneLine(selector)} is ${state}`,
        text: `The page shows ${quote(text)}`,
        'text-gone': `The page does not show ${quote(text)}`,
        url: `At ${oneLine(url)}`,
        load: `Reached ${state}`,
        function: 'The script is true',
        download: `Downloaded ${oneLine(path)} (${count(bytes, 'byte')})`,
      }[waited]
    }`,
});

export const waiting = { wait };
