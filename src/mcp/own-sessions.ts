import { randomBytes } from 'node:crypto';
import { ReinsError } from '../base/errors.ts';
import { COMMAND } from '../commands/registry.ts';
import type { Call } from '../pipeline/execute.ts';

/** Keeps one of several clients to browser sessions of its own, whatever names it asks for. */
export class OwnSessions {
  readonly #main = `mcp-${randomBytes(6).toString('hex')}`;
  readonly #used = new Set([this.#main]);

  get names(): string[] {
    return [...this.#used];
  }

  /** The calls that stand for `call`: one, but for `close --all` one for each of the client's sessions. */
  translate({ command, input, options }: Call): Call[] {
    if (options.namespace !== undefined)
      throw new ReinsError('denied', 'A client over HTTP cannot choose a namespace. Nothing was done.');
    if (command === COMMAND.close && input.all)
      return this.names.reverse().map((session) => ({ command, input: {}, options: { ...options, session } }));
    const asked = options.session ?? 'default';
    const session = asked === 'default' ? this.#main : `${this.#main}-${asked}`;
    this.#used.add(session);
    return [{ command, input, options: { ...options, session } }];
  }
}
