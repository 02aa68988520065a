import { join } from 'node:path';
import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { reinsHome } from '../../../base/home.ts';
import { stateOf } from '../../../base/state.ts';
import { count } from '../../../base/text.ts';
import { command } from '../../../pipeline/command.ts';
import { Redactor } from '../../../pipeline/redact.ts';
import type { Session } from '../../../session/session.ts';
import { stampedName, streamPrivate } from '../../../store/files.ts';
import { scopeOf } from './filters.ts';
import type { Recording } from './recording.ts';

const LAST_BODIES_MS = 5000;
const WHOLE_SESSION = '';
const RECORDS = {
  scope: 'session' as const,
  reach: 'session' as const,
  role: 'forPeople' as const,
  effect: 'write' as const,
  duringDialog: 'run' as const,
  policy: ['network' as const],
  profiles: ['network' as const],
};

/** By the id of the tab that each is for. */
const recordingsOf = stateOf((_: Session) => new Map<string, Recording>());

export const networkHarStart = command({
  words: 'network har start',
  summary: 'Start recording requests for a HAR file',
  examples: ['network har start', 'network har start --content all'],
  flags: { content: arg.choice(['text', 'all', 'none'], 'Which bodies to keep').default('text') },
  ...RECORDS,
  starts: true,
  policyNames: ['har_start'],
  needs: ['requestLog'],
  async run({ content }, context) {
    const { Recording } = await import('./recording.ts');
    const scope = scopeOf(context);
    const key = scope?.id ?? WHOLE_SESSION;
    const recordings = recordingsOf(context.session);
    if (recordings.has(key))
      throw new ReinsError('failed', 'A HAR is already being recorded.', { hint: 'Save it with `network har stop`.' });
    recordings.set(key, new Recording(context.session.requests, scope, content));
    return { started: true };
  },
  render: () => '✓ Recording requests',
});

export const networkHarStop = command({
  words: 'network har stop',
  summary: 'Stop recording, and save the HAR file',
  examples: ['network har stop', 'network har stop checkout.har'],
  args: { path: arg.path('Where to save it; by default a new file in ~/.reins/har').optional() },
  flags: { raw: arg.flag('Keep cookies and other secrets, which makes the file a live login') },
  ...RECORDS,
  policyNames: ['har_stop'],
  needs: ['requestLog'],
  async run({ path: given, raw }, context) {
    const { op, session, settings, caller, warn } = context;
    const recordings = recordingsOf(session);
    // A recording outlasts its tab.
    const key = settings.tab && recordings.has(settings.tab) ? settings.tab : (scopeOf(context)?.id ?? WHOLE_SESSION);
    const recording = recordings.get(key);
    if (!recording) {
      const [other] = recordings.keys();
      const hint =
        other === undefined
          ? 'Start one with `reins network har start`.'
          : `There is one for ${other ? `--tab ${other}` : 'the whole session, without --tab'}.`;
      throw new ReinsError('failed', 'No HAR is being recorded here.', { hint });
    }
    const { harOf } = await import('./har-format.ts');
    if (!(await op.within(LAST_BODIES_MS, recording.bodiesRead())))
      warn('A page was too busy to give its last bodies.');
    const { requests, leftOut } = recording;
    const path = given ?? join(reinsHome(caller.env), 'har', stampedName(session.name, 'har'));
    // If the file cannot be written, the recording goes on.
    await streamPrivate(path, () => harOf(op, requests, raw, Redactor.of(session).mask));
    recordings.delete(key);
    recording[Symbol.dispose]();
    const bodiless = requests.filter(({ missing }) => missing).length;
    if (bodiless) warn(`The file lacks the body of ${count(bodiless, 'request')}; a comment in each entry says why.`);
    if (leftOut) warn(`The recording was full, and lacks the last ${count(leftOut, 'request')}.`);
    return { path, requestCount: requests.length };
  },
  render: ({ path, requestCount }) => `✓ Saved ${count(requestCount, 'request')} to ${path}`,
});
