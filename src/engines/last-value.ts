// A console gives a script's last value even if it uses `await` or `return`. WebDriver and BiDi need a function for that.
import { Script } from 'node:vm';
import { type ExpressionStatement, type ModuleDeclaration, parse, type Statement } from 'acorn';

export const asFunction = (body: string) => `async () => {${body}\n}`;

/** Gives V8's own complaint about the code, which is compiled here and never run. */
export function syntaxErrorIn(code: string): unknown {
  try {
    new Script(code);
    return undefined;
  } catch (error) {
    return error;
  }
}

type Step = Statement | ModuleDeclaration;

/** The expressions with which these statements can end: the last one, or the last of each of its branches. */
function lastExpressions(statements: (Step | null | undefined)[]): ExpressionStatement[] {
  // A function's declaration is hoisted, so returning before it skips nothing.
  const last = statements.findLast((step) => step?.type !== 'EmptyStatement' && step?.type !== 'FunctionDeclaration');
  switch (last?.type) {
    case 'ExpressionStatement':
      return [last];
    case 'BlockStatement':
      return lastExpressions(last.body);
    case 'IfStatement':
      return [last.consequent, last.alternate].flatMap((branch) => lastExpressions([branch]));
    case 'TryStatement':
      return [last.block, last.handler?.body].flatMap((branch) => lastExpressions([branch]));
    default:
      return [];
  }
}

function statementsOf(source: string): Step[] {
  try {
    return parse(source, {
      ecmaVersion: 'latest',
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
      preserveParens: true,
    }).body;
  } catch {
    // The script then goes to the browser as it is, and the browser says what is wrong with it.
    return [];
  }
}

/** The text of a function that gives the value of the script's last statement, or what it returns. */
export function lastValueFunction(source: string): string {
  // As in a console, a script that is one object literal is not taken for a block.
  const whole = asFunction(`return (${source.replace(/[\s;]+$/, '')}\n)`);
  if (!syntaxErrorIn(whole)) return whole;
  let body = source;
  for (const { start, end, expression } of lastExpressions(statementsOf(source)).reverse())
    body = `${body.slice(0, start)} return (${source.slice(expression.start, expression.end)});${body.slice(end)}`;
  return asFunction(body);
}
