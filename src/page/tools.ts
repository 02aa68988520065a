// Scripts from inpage/tools. Each joins a document's agent when a command first needs it there.
import type { Operation } from '../base/operation.ts';
import { need } from '../engines/capabilities.ts';
import type { Doc, Page } from './page.ts';

type Methods<Api> = { [Name in keyof Api]: (...args: never[]) => unknown };

/** `load` gives a script whose `exports.create(agent)` makes the tool. The result calls one of its functions. */
export function pageTool<Api extends Methods<Api>>(name: string, load: () => Promise<string>) {
  const slot = `this[${JSON.stringify(`tool:${name}`)}]`;
  return async <Method extends keyof Api & string>(
    { op, page }: { op: Operation; page: Page },
    doc: Doc,
    method: Method,
    ...args: Parameters<Api[Method]>
  ) => {
    const run = (body: string) => page.ask(op, () => need(page.driver, 'agentScript')(doc.frame, body));
    const call = `return ${slot} && [await ${slot}.${method}(...${JSON.stringify(args)})]`;
    const answer =
      (await run(call)) ??
      (await run(`${slot} ??= (() => { ${await load()}\n; return exports.create(this) })(); ${call}`));
    return (answer as [Awaited<ReturnType<Api[Method]>>])[0];
  };
}
