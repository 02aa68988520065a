// The way to inpage/tools/react-hook.ts, which lives in the page's own world, beside React.
import type { Operation } from '../base/operation.ts';
import type { ReactTool } from '../inpage/tools/protocol.ts';
import type { Doc, Page } from './page.ts';

export async function reactHookScript(): Promise<string> {
  const { default: source } = await import('inpage:tools/react-hook');
  return `(() => { ${source}; exports.install() })()`;
}

/** Gives undefined where the document has no hook. */
export async function askReact<Method extends keyof ReactTool>(
  { op, page }: { op: Operation; page: Page },
  doc: Doc,
  method: Method,
  ...args: Parameters<ReactTool[Method]>
): Promise<ReturnType<ReactTool[Method]> | undefined> {
  const source = `JSON.stringify(window[Symbol.for('reins.react')]?.${method}(...${JSON.stringify(args)}))`;
  const { value } = await page.ask(op, () => page.driver.evaluate(doc.frame, source));
  return typeof value === 'string' ? JSON.parse(value) : undefined;
}
