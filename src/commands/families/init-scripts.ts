import { Script } from 'node:vm';
import { arg } from '../../base/argument.ts';
import { messageOf, ReinsError } from '../../base/errors.ts';
import { stateOf } from '../../base/state.ts';
import { oneLine, quote } from '../../base/text.ts';
import { ACTS_ON_TAB, command } from '../../pipeline/command.ts';
import { changeSetup } from '../../pipeline/page-setup.ts';
import { INIT_SCRIPT_LIMIT_MB } from '../../session/network/page-setup.ts';
import type { Session } from '../../session/session.ts';

/** Parsing a longer script would hold up every other session. */
const LONGEST_CHECKED = 2 ** 20;

const counterOf = stateOf((_: Session) => ({ last: 0 }));

/** The page may know newer syntax than Node does, so a doubt is only a warning. Nothing is run here. */
function syntaxErrorIn(source: string): string | undefined {
  try {
    new Script(source);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

const addInitScript = command({
  words: 'addinitscript',
  summary: "Run a script at the start of every new document, before the page's own",
  details: 'It runs in every frame and tab, from the next navigation on.',
  examples: ['addinitscript "window.testing = true"'],
  args: { script: arg.text('JavaScript') },
  ...ACTS_ON_TAB,
  starts: true,
  needs: ['initScripts'],
  policy: ['eval'],
  profiles: ['debug'],
  policyNames: ['addscript', 'addstyle', 'expose', 'setcontent'],
  async run({ script: source }, context) {
    if (Buffer.byteLength(source) > INIT_SCRIPT_LIMIT_MB * 2 ** 20)
      throw new ReinsError('limit_reached', `The script is larger than the limit of ${INIT_SCRIPT_LIMIT_MB} MB.`);
    const problem = source.length <= LONGEST_CHECKED && syntaxErrorIn(source);
    if (problem) context.warn(`The script seems to have a syntax error: ${oneLine(problem)}`);
    const script = { id: String(++counterOf(context.session).last), source };
    await changeSetup(context, ({ initScripts }) => ({ initScripts: [...initScripts, script] }));
    return { added: true, identifier: script.id };
  },
  render: ({ identifier }) => `✓ Added init script ${identifier}`,
});

const removeInitScript = command({
  words: 'removeinitscript',
  summary: 'Stop running an init script in new documents',
  examples: ['removeinitscript 1'],
  args: { identifier: arg.text('What `addinitscript` gave') },
  ...ACTS_ON_TAB,
  needs: ['initScripts'],
  policy: ['eval'],
  profiles: ['debug'],
  async run({ identifier }, context) {
    const known = context.session.pageSetup.of(context.tab).initScripts.map(({ id }) => id);
    if (!known.includes(identifier)) {
      throw new ReinsError('not_found', `There is no init script ${quote(identifier)}.`, {
        hint: known.length ? `This tab has: ${known.join(', ')}.` : 'This tab has none from `addinitscript`.',
      });
    }
    await changeSetup(context, ({ initScripts }) => ({
      initScripts: initScripts.filter(({ id }) => id !== identifier),
    }));
    return { removed: true, identifier };
  },
  render: ({ identifier }) => `✓ Removed init script ${identifier}`,
});

export const initScripts = { addInitScript, removeInitScript };
