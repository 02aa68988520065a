import type { Protocol } from 'devtools-protocol';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { Evaluated } from '../driver.ts';
import { fromLists, TO_LISTS, TO_PLAIN } from '../to-plain.ts';
import { type CdpSession, ProtocolError } from './connection.ts';
import { translateContextLoss } from './worlds.ts';

export function describeException({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  return exception?.description ?? (exception && 'value' in exception ? String(exception.value) : text);
}

function unwrap({ result, exceptionDetails }: Protocol.Runtime.EvaluateResponse): Protocol.Runtime.RemoteObject {
  if (!exceptionDetails) return result;
  const message = describeException(exceptionDetails).replace(/\n\s+at <anonymous>.*/g, '');
  throw new ReinsError('evaluation_failed', `Evaluation error: ${message}`);
}

/** Runs `source` as a console would: with top-level await, repeated declarations, and the last value as the result. */
export async function evaluate(session: CdpSession, contextId: number | undefined, source: string): Promise<Evaluated> {
  const objectGroup = `eval-${Math.random()}`;
  const run = (expression: string) =>
    session.send('Runtime.evaluate', {
      expression,
      contextId,
      objectGroup,
      replMode: true,
      awaitPromise: true,
      userGesture: true,
    });
  const isSyntaxError = ({ exceptionDetails }: Protocol.Runtime.EvaluateResponse) =>
    exceptionDetails?.exception?.className === 'SyntaxError' && !exceptionDetails.stackTrace;
  try {
    // Like a console, read `{ a: 1 }` as an object; and take a function's body too.
    let response = await run(/^\s*\{.*\}\s*$/s.test(source) ? `(${source}\n)` : source);
    if (isSyntaxError(response) && /^\s*\{/.test(source)) response = await run(source);
    if (isSyntaxError(response) && /\breturn\b/.test(source)) response = await run(`(async () => {${source}\n})()`);
    let result = unwrap(response);
    if (result.subtype === 'promise' && result.objectId) {
      const settle = { functionDeclaration: 'function () { return this }', awaitPromise: true, objectGroup };
      result = unwrap(await session.send('Runtime.callFunctionOn', { ...settle, objectId: result.objectId }));
    }
    if (result.type === 'undefined') return { value: null, unserializable: 'undefined' };
    if (result.unserializableValue) return { value: null, unserializable: result.unserializableValue };
    if (result.type === 'function' || result.type === 'symbol')
      return { value: null, unserializable: result.description };
    if (!result.objectId) return { value: result.value };
    const { sortsKeys } = session.connection;
    const copy = {
      functionDeclaration: sortsKeys ? TO_LISTS : TO_PLAIN,
      objectId: result.objectId,
      returnByValue: true,
    };
    const { value } = unwrap(await session.send('Runtime.callFunctionOn', copy));
    return { value: sortsKeys ? fromLists(value) : value };
  } catch (error) {
    if (error instanceof ProtocolError && /too long|returned by value/.test(error.message)) {
      throw new ReinsError('evaluation_failed', 'Evaluation error: the result is nested too deeply to return.');
    }
    return translateContextLoss(error);
  } finally {
    session.send('Runtime.releaseObjectGroup', { objectGroup }).catch(ignore);
  }
}
