import { arg, COMMAS } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { stateOf } from '../../base/state.ts';
import { count } from '../../base/text.ts';
import type { Trace } from '../../engines/capabilities.ts';
import { need } from '../../engines/capabilities.ts';
import { command, READS_TAB } from '../../pipeline/command.ts';
import type { Session } from '../../session/session.ts';
import type { Tab } from '../../session/tab.ts';
import { streamPrivate } from '../../store/files.ts';
import { newOutputPath } from '../shared/output-path.ts';

const SAVING_LIMIT_MS = 120_000;
/** Every event has a phase, and within a string the quotes would be escaped. */
const EVENT_MARK = '"ph":';

const KINDS = {
  trace: { kind: 'timeline', noun: 'trace', what: 'loading, scripts and rendering' },
  profiler: { kind: 'profile', noun: 'profile', what: "where the page's scripts spend their time" },
} as const;

type Word = keyof typeof KINDS;

const tracingOf = stateOf((session: Session) => {
  const state: { running?: { word: Word; tab: Tab; trace: Trace } } = {};
  // A shared browser would go on tracing, and refuse every other session.
  session.onClose(() => state.running?.trace.discard());
  return state;
});

const start = (word: Word) =>
  command({
    words: `${word} start`,
    summary: `Start to record ${KINDS[word].what}`,
    examples: [`${word} start`],
    flags: { categories: arg.text("Chrome's trace categories, in place of the usual ones").many(COMMAS).optional() },
    ...READS_TAB,
    policy: ['snapshot', 'network'],
    profiles: ['debug'],
    needs: ['tracing'],
    role: 'forPeople',
    async run({ categories }, { session, tab, page }) {
      const state = tracingOf(session);
      const { running } = state;
      if (running && !running.tab.page.ended) {
        throw new ReinsError('failed', `A ${KINDS[running.word].noun} is already being recorded.`, {
          hint: `Save it with \`reins ${running.word} stop\`.`,
        });
      }
      state.running = { word, tab, trace: await need(page.driver, 'tracing')(KINDS[word].kind, categories) };
      return { started: true };
    },
    render: () => `✓ Recording a ${KINDS[word].noun}; \`reins ${word} stop [PATH]\` saves it`,
  });

const stop = (word: Word) =>
  command({
    words: `${word} stop`,
    summary: `Save the ${KINDS[word].noun} as a file for the Performance panel of DevTools`,
    examples: [`${word} stop ${KINDS[word].noun}.json`],
    args: { path: arg.path('Where to save it; by default a new file in ~/.reins/traces').optional() },
    scope: 'session',
    reach: 'session',
    role: 'forPeople',
    effect: 'read',
    duringDialog: 'run',
    policy: ['snapshot', 'network'],
    profiles: ['debug'],
    deadlineMs: (_, { timeout }) => Math.max(timeout, SAVING_LIMIT_MS),
    async run({ path: given }, context) {
      const state = tracingOf(context.session);
      const { running } = state;
      const { noun } = KINDS[word];
      if (running?.word !== word) {
        throw new ReinsError('failed', `No ${noun} is being recorded.`, {
          hint: running ? `Did you mean \`reins ${running.word} stop\`?` : `Start one with \`reins ${word} start\`.`,
        });
      }
      const { tab, trace } = running;
      if (tab.page.ended?.code === 'tab_gone') {
        state.running = undefined;
        throw new ReinsError('tab_gone', `Tab ${tab.id} has closed, and its ${noun} went with it.`);
      }
      let eventCount = 0;
      async function* counted() {
        state.running = undefined;
        let tail = '';
        for await (const piece of trace.stop()) {
          const text = tail + piece.toString('latin1');
          eventCount += text.split(EVENT_MARK).length - 1;
          tail = text.slice(1 - EVENT_MARK.length);
          yield piece;
        }
      }
      const path = given ?? newOutputPath(context, 'trace', 'json');
      await context.op.race(streamPrivate(path, counted));
      if (trace.isIncomplete) context.warn(`The browser ran out of room, so the ${noun} lacks some events.`);
      return { path, eventCount };
    },
    render: ({ path, eventCount }) => `✓ Saved ${count(eventCount, 'event')} to ${path}`,
  });

export const tracing = {
  traceStart: start('trace'),
  traceStop: stop('trace'),
  profilerStart: start('profiler'),
  profilerStop: stop('profiler'),
};
