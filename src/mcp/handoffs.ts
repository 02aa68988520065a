// A hand-off's link is progress, which many clients show to nobody. For those the hand-off takes two calls: the first
// ends with the link, for the model to pass on, and the next waits for the person.
import { once } from 'node:events';
import { ReinsError } from '../base/errors.ts';
import type { Call } from '../pipeline/execute.ts';
import { type Answer, answerOf, failure } from '../pipeline/reply.ts';
import type { CallControls } from './elicitation.ts';

const NEXT_STEP = 'The person has not seen this yet. Give them the link, then call this tool again to wait for them.';

interface Started {
  message: unknown;
  answer: Promise<Answer>;
  /** Set once it has ended. */
  outcome?: Answer;
}

const placeOf = ({ options: { namespace, session = 'default', tab } }: Call) =>
  JSON.stringify([namespace, session, tab]);

function invitation(text: string): Answer {
  const data = { done: false, url: /^https?:\S+$/m.exec(text)?.[0] };
  return answerOf({ data, text: `${text}\n${NEXT_STEP}`, json: false, news: [], warnings: [], steps: [] });
}

/** One client's hand-offs whose end it has not been told of. */
export class Handoffs {
  readonly #started = new Map<string, Started>();

  async serve(call: Call, controls: CallControls, send: (controls: CallControls) => Promise<Answer>): Promise<Answer> {
    const place = placeOf(call);
    const { message } = call.input;
    const earlier = this.#started.get(place);
    // The end of one request must not pass for the end of another.
    const isAnother = earlier?.outcome && message !== undefined && message !== earlier.message;
    if (earlier && !isAnother) return this.#waitFor(place, earlier, controls);

    const controller = new AbortController();
    let onLink = (_text: string) => {};
    const link = new Promise<string>((resolve) => {
      onLink = resolve;
    });
    const cancel = () => controller.abort();
    controls.signal?.addEventListener('abort', cancel);
    const started: Started = { message, answer: send({ ...controls, signal: controller.signal, progress: onLink }) };
    const first = await Promise.race([started.answer, link]);
    controls.signal?.removeEventListener('abort', cancel);
    if (typeof first !== 'string') return first;
    this.#started.set(place, started);
    void started.answer.then((outcome) => Object.assign(started, { outcome }));
    return invitation(first);
  }

  /** The outcome of a hand-off on this call's tab that has ended while nobody waited. It is given once. */
  takeOutcome(call: Call): Answer | undefined {
    const outcome = this.#started.get(placeOf(call))?.outcome;
    if (outcome) this.#started.delete(placeOf(call));
    return outcome;
  }

  /** A client's timeout ends only the wait, so that the link outlasts it. */
  async #waitFor(place: string, { answer }: Started, { signal }: CallControls): Promise<Answer> {
    const cancelled = signal && once(signal, 'abort').then(() => undefined);
    const outcome = await Promise.race(cancelled ? [answer, cancelled] : [answer]);
    if (!outcome) return answerOf(failure(new ReinsError('cancelled', 'The wait was cancelled.'), false));
    this.#started.delete(place);
    return outcome;
  }
}
