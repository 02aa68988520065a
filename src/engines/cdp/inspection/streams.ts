// What the browser hands over a piece at a time: PDFs and traces.
import type { Protocol } from 'devtools-protocol';
import { ignore, ReinsError } from '../../../base/errors.ts';
import type { Trace } from '../../capabilities.ts';
import { type CdpSession, ProtocolError } from '../connection.ts';

const PIECE_BYTES = 1 << 20;

const SCRIPT_CATEGORIES = [
  'devtools.timeline',
  'disabled-by-default-devtools.timeline',
  'blink.user_timing',
  'blink.console',
  'v8',
  'v8.execute',
  'disabled-by-default-v8.cpu_profiler',
];
const CATEGORIES = {
  profile: SCRIPT_CATEGORIES,
  timeline: [
    ...SCRIPT_CATEGORIES,
    'loading',
    'latencyInfo',
    'disabled-by-default-devtools.screenshot',
    'disabled-by-default-devtools.timeline.frame',
    'disabled-by-default-devtools.timeline.stack',
  ],
};

async function* read(session: CdpSession, handle = ''): AsyncIterable<Buffer> {
  try {
    for (let isDone = false; !isDone; ) {
      const { data, base64Encoded, eof } = await session.send('IO.read', { handle, size: PIECE_BYTES });
      isDone = eof;
      yield Buffer.from(data, base64Encoded ? 'base64' : 'utf8');
    }
  } finally {
    session.send('IO.close', { handle }).catch(ignore);
  }
}

export async function* printToPdf(
  session: CdpSession,
  { landscape, background }: { landscape: boolean; background: boolean },
): AsyncIterable<Buffer> {
  const { stream } = await session.send('Page.printToPDF', {
    landscape,
    printBackground: background,
    preferCSSPageSize: !landscape,
    transferMode: 'ReturnAsStream',
  });
  yield* read(session, stream);
}

export async function startTrace(
  session: CdpSession,
  kind: keyof typeof CATEGORIES,
  includedCategories = CATEGORIES[kind],
): Promise<Trace> {
  try {
    await session.send('Tracing.start', {
      transferMode: 'ReturnAsStream',
      traceConfig: { includedCategories, excludedCategories: ['*'] },
    });
  } catch (error) {
    if (!(error instanceof ProtocolError && /already/i.test(error.message))) throw error;
    throw new ReinsError('failed', 'This browser is already being traced, by another session or by DevTools.', {
      hint: 'A browser runs one trace at a time. Stop that one first.',
    });
  }

  async function end(): Promise<string | undefined> {
    const subscriptions: Disposable[] = [];
    const completed = new Promise<Protocol.Tracing.TracingCompleteEvent>((resolve, reject) => {
      subscriptions.push(session.on('Tracing.tracingComplete', resolve), session.on('ended', reject));
    });
    const [{ stream, dataLossOccurred }] = await Promise.all([completed, session.send('Tracing.end')]).finally(() => {
      for (const subscription of subscriptions) subscription[Symbol.dispose]();
    });
    trace.isIncomplete = dataLossOccurred;
    return stream;
  }
  const trace = {
    isIncomplete: false,
    async *stop() {
      yield* read(session, await end());
    },
    discard: async () => session.send('IO.close', { handle: (await end()) ?? '' }),
  };
  return trace;
}
