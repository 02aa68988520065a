import type { Script } from 'webdriver-bidi-protocol';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { Evaluated } from '../driver.ts';
import { lastValueFunction, syntaxErrorIn } from '../last-value.ts';
import { TO_PLAIN } from '../to-plain.ts';
import type { Send } from './connection.ts';
import { translateDocumentLoss } from './sandbox.ts';
import { describe, plainOf } from './values.ts';

const parses = (source: string) => !syntaxErrorIn(source);

/** The protocol takes only a plain script, so one with `await` or `return` becomes a function that gives its last value. */
function asScript(source: string): string {
  if (/^\s*\{.*\}\s*$/s.test(source) && parses(`(${source}\n)`)) return `(${source}\n)`;
  // In a plain script `await (x)` parses, as a call.
  if (parses(source) && !/\bawait\s*[([`]/.test(source)) return source;
  const call = `(${lastValueFunction(source)})()`;
  return parses(call) ? call : source;
}

function unwrap(outcome: Script.EvaluateResult): Script.RemoteValue {
  if (outcome.type === 'success') return outcome.result;
  throw new ReinsError('evaluation_failed', `Evaluation error: ${outcome.exceptionDetails.text}`);
}

/** Runs `source` as a console would: with top-level await, repeated declarations, and the last value as the result. */
export async function evaluate(send: Send, context: string, source: string): Promise<Evaluated> {
  const target = { context };
  const run = (expression: string) =>
    send('script.evaluate', {
      expression,
      target,
      awaitPromise: true,
      userActivation: true,
      resultOwnership: 'root',
      serializationOptions: { maxObjectDepth: 0 },
    }).catch(translateDocumentLoss);
  const script = asScript(source);
  let outcome = await run(script);
  if (outcome.type === 'exception' && outcome.exceptionDetails.text.startsWith('SyntaxError: redeclaration of'))
    outcome = await run(`{${script}\n}`);
  const result = unwrap(outcome);
  const isOddNumber = result.type === 'number' && typeof result.value === 'string';
  if (isOddNumber || /^(undefined|bigint|function|symbol)$/.test(result.type))
    return { value: null, unserializable: describe(result) };
  const handle = 'handle' in result && result.handle;
  if (!handle) return { value: plainOf(result) };
  try {
    const copy = { functionDeclaration: TO_PLAIN, this: { handle }, target, awaitPromise: false };
    return { value: plainOf(unwrap(await send('script.callFunction', copy).catch(translateDocumentLoss))) };
  } finally {
    send('script.disown', { handles: [handle], target }).catch(ignore);
  }
}
