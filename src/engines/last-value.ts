// A console gives a script's last value even if it uses `await` or `return`. WebDriver and BiDi need a function for that.
import { Script } from 'node:vm';

/** How many places are tried for the start of the last statement. */
const MOST_SPLITS = 200;

export const asFunction = (body: string) => `async () => {${body}\n}`;

/** The code is only compiled here, never run. */
export function syntaxErrorIn(code: string): unknown {
  try {
    new Script(code);
    return undefined;
  } catch (error) {
    return error;
  }
}

/** The text of a function that gives the value of the script's last statement, or what it returns. */
export function lastValueFunction(source: string): string {
  const script = source.replace(/[\s;]+$/, '');
  const starts = [...script.matchAll(/[;\n}]/g)].map(({ index }) => index + 1).slice(-MOST_SPLITS);
  for (const start of [0, ...starts]) {
    const [head, last] = [script.slice(0, start), script.slice(start)];
    // Only a semicolon surely ends a statement: the next line may go on with it.
    if (!/(^|;)\s*$/.test(head) && /^\s*[([`+\-/]/.test(last)) continue;
    const candidate = asFunction(`${head};return (${last}\n)`);
    // The head must be whole, as `if (x)` is not.
    if (!syntaxErrorIn(candidate) && !syntaxErrorIn(asFunction(head))) return candidate;
  }
  return asFunction(script);
}
