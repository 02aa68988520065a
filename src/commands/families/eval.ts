import { constants } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { arg } from '../../base/argument.ts';
import { hasCode, ReinsError, systemCodeOf } from '../../base/errors.ts';
import { count } from '../../base/text.ts';
import { scriptOn } from '../../page/evaluate-on.ts';
import { waitForLoadState } from '../../page/navigation.ts';
import { resolve } from '../../page/targets.ts';
import { ACTS_ON_TAB, command } from '../../pipeline/command.ts';
import { readBytes } from '../../store/reading.ts';

/** A symbolic link could send a page's text somewhere that the caller never named. */
const APPEND = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | (constants.O_NOFOLLOW ?? 0);

const APPEND_FAULTS: Record<string, string> = {
  ELOOP: 'it is a symbolic link',
  EISDIR: 'it is a folder',
  ENOENT: 'its folder does not exist',
};

const NAVIGATION_LIMIT_MS = 3000;

async function append(path: string, text: string): Promise<void> {
  try {
    await appendFile(path, text, { flag: APPEND });
  } catch (error) {
    const fault = APPEND_FAULTS[systemCodeOf(error) ?? ''];
    throw fault
      ? new ReinsError('file_error', `The script has run, but nothing was added to ${path}: ${fault}.`)
      : error;
  }
}

const evaluate = command({
  words: 'eval',
  summary: 'Run JavaScript in the page, as its console would, and print the result as JSON',
  details: 'Promises are awaited, and top-level await works.',
  examples: [
    'eval document.title',
    'eval --on e3 "el => el.dataset.id"',
    'eval --file script.js',
    'eval "document.body.innerText" --append-to pages.txt',
  ],
  args: { script: arg.text('The script').many().optional() },
  flags: {
    on: arg.selector('Call the script, a function such as `el => el.id`, with this element').optional(),
    base64: arg.flag('The script is in base64').short('b'),
    stdin: arg.flag('Read the script from standard input'),
    file: arg.path('Read the script from this file').with({ isRead: true }).optional(),
    appendTo: arg.path('Add the result, which must be a string, to this file and print only its size').optional(),
  },
  ...ACTS_ON_TAB,
  policy: ['eval'],
  profiles: ['core'],
  output: 'unmasked',
  policyNames: ['evaluate', 'evalhandle'],
  async run({ script, base64, stdin, file, appendTo, on }, context) {
    const { op, page, caller } = context;
    if ([script, stdin, file].filter(Boolean).length !== 1)
      throw new ReinsError(
        'missing_arguments',
        '`eval` takes one script: as an argument, from --stdin or from --file.',
      );
    const given =
      script?.join(' ') ?? (file ? new TextDecoder().decode(await readBytes(file)) : await op.race(caller.readStdin()));
    const decoded = base64 ? Buffer.from(given, 'base64').toString() : given;
    const target = on === undefined ? undefined : await resolve(context, on, 'act');
    const source = target ? await scriptOn(context, target, decoded) : decoded;
    const { frame } = target?.doc ?? page.scope;
    op.waitingFor = 'the script to finish';
    const { value, unserializable } = await page
      .ask(op, () => page.mutate(op, () => page.driver.evaluate(frame, source)))
      .catch((error: unknown) => {
        throw hasCode(error, 'document_gone')
          ? new ReinsError('evaluation_failed', 'Evaluation error: the page navigated before the script finished.')
          : error;
      });
    // The next command should not find the page that the script has just left.
    if (page.driver.navigation.pendingUrl)
      await op.within(
        Math.min(NAVIGATION_LIMIT_MS, op.remainingMs / 2),
        waitForLoadState(op, page, 'domcontentloaded'),
      );
    if (!appendTo) return { result: value, unserializable, origin: page.url };
    if (typeof value !== 'string')
      throw new ReinsError('failed', 'The result is not a string, so nothing was added.', {
        hint: 'Wrap the expression in JSON.stringify(…).',
      });
    await append(appendTo, value);
    return { path: appendTo, bytes: Buffer.byteLength(value), origin: page.url };
  },
  render: ({ result, unserializable, path, bytes }) =>
    path ? `✓ Added ${count(bytes, 'byte')} to ${path}` : (unserializable ?? JSON.stringify(result, null, 2)),
});

export const evaluation = { eval: evaluate };
