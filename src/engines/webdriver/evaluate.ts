// Runs a user's script as a console would, although WebDriver takes only a function's body.
import { Script } from 'node:vm';
import { messageOf, ReinsError } from '../../base/errors.ts';
import { TO_PLAIN } from '../to-plain.ts';

/** How many places are tried for the start of the last statement. */
const MOST_SPLITS = 200;

const asFunction = (body: string) => `async () => {${body}\n}`;

/** The code is only compiled here, never run. */
function syntaxErrorIn(code: string): unknown {
  try {
    new Script(code);
    return undefined;
  } catch (error) {
    return error;
  }
}

/** A function that gives the value of the script's last statement, or what it returns. */
function functionFor(source: string): string {
  const script = source.replace(/[\s;]+$/, '');
  const error = syntaxErrorIn(asFunction(script));
  const starts = [...script.matchAll(/[;\n}]/g)].map(({ index }) => index + 1).slice(-MOST_SPLITS);
  for (const start of error ? [] : starts) {
    const [head, last] = [script.slice(0, start), script.slice(start)];
    // Only a semicolon or a block surely ends a statement: the next line may go on with it.
    if (!/;\s*$/.test(head) && /^\s*[([`+\-/]/.test(last)) continue;
    const candidate = asFunction(`${head};return (${last}\n)`);
    if (!syntaxErrorIn(candidate)) return candidate;
  }
  if (error) throw new ReinsError('evaluation_failed', `Evaluation error: SyntaxError: ${messageOf(error)}`);
  return asFunction(script);
}

function runnerFor(source: string): string {
  const expression = asFunction(`return (${source.replace(/[\s;]+$/, '')}\n)`);
  const isDeclaration = /^\s*(async\s+)?(function|class)\b/.test(source) && !syntaxErrorIn(source);
  if (!isDeclaration && !syntaxErrorIn(expression)) return expression;
  const inFunction = functionFor(source);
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
