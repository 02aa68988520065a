// Runs a user's script as a console would, although WebDriver takes only a function's body.
import { messageOf, ReinsError } from '../../base/errors.ts';
import { asFunction, lastValueFunction, syntaxErrorIn } from '../last-value.ts';
import { TO_PLAIN } from '../to-plain.ts';

function runnerFor(source: string): string {
  const expression = asFunction(`return (${source.replace(/[\s;]+$/, '')}\n)`);
  const isDeclaration = /^\s*(async\s+)?(function|class)\b/.test(source) && !syntaxErrorIn(source);
  if (!isDeclaration && !syntaxErrorIn(expression)) return expression;
  const error = syntaxErrorIn(asFunction(source));
  if (error) throw new ReinsError('evaluation_failed', `Evaluation error: SyntaxError: ${messageOf(error)}`);
  const inFunction = lastValueFunction(source);
  if (syntaxErrorIn(source)) return inFunction;
  // The page's own eval keeps `var` and functions for later, where its Content Security Policy lets it run.
  const mayEval = '(() => { try { return (0, eval)("true") } catch {} })()';
  return `() => ${mayEval} ? (0, eval)(${JSON.stringify(source)}) : (${inFunction})()`;
}

const DESCRIBE = `(value) => {
  const isOdd = value === undefined || /^(function|symbol)$/.test(typeof value) || (typeof value === 'number' && !isFinite(value));
  if (isOdd) return { value: null, unserializable: String(value) };
  if (typeof value === 'bigint') return { value: null, unserializable: value + 'n' };
  if (value === 0 && 1 / value < 0) return { value: null, unserializable: '-0' };
  return { value: typeof value === 'object' && value ? (${TO_PLAIN}).call(value) : value };
}`;

/** The text of a function that gives an `Evaluated`. */
export function evaluationOf(source: string): string {
  return `async () => (${DESCRIBE})(await (${runnerFor(source)})())`;
}
