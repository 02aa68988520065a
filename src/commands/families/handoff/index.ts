import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { count, oneLine, quote, shorten } from '../../../base/text.ts';
import { command, type TabContext } from '../../../pipeline/command.ts';
import { timeSpan } from '../../../session/claim.ts';
import { writePrivate } from '../../../store/files.ts';
import { newOutputPath } from '../../shared/output-path.ts';
import type { Picked, PickedElement } from './picker.ts';

const LONGEST_MESSAGE = 500;

async function saved(context: TabContext, { png, box, ...picked }: Picked) {
  const path = newOutputPath(context, 'screenshot', 'png');
  await writePrivate(path, png, { fsync: false });
  const [x, y, width, height] = [box.x, box.y, box.width, box.height].map(Math.round);
  return { picked: { ...picked, box: { x, y, width, height } }, path };
}

function formatElement({ ref, role, name, playwright, selector }: PickedElement): string {
  const locator = playwright ?? selector;
  return `- ${role}${name && ` ${quote(shorten(name, 80))}`} [ref=${ref}]${locator ? `\n  locator: ${oneLine(locator)}` : ''}`;
}

export const handoff = command({
  words: 'handoff',
  summary: 'Hand the tab to a person, as for a login or a CAPTCHA, and wait until they press Done',
  details:
    'The link goes to stderr at once. Until the person is done, every other command on the tab and its popups is refused.',
  examples: [
    'handoff "Please log in"',
    'handoff "Please solve the CAPTCHA" --wait 2m',
    'handoff --pick "Which button?"',
  ],
  args: { message: arg.text('What the person is asked to do').default('Please take over') },
  flags: {
    wait: arg.duration('How long the person has', { min: 1, max: 86_400_000 }).default(600_000),
    pick: arg.flag('Have the person point at an element or draw a box; gives its ref, its locator and a picture'),
  },
  scope: 'tab',
  reach: 'machine',
  effect: 'write',
  duringDialog: 'run',
  // Whoever has the link sees the page, and has its mouse and keyboard.
  policy: ['snapshot', 'interact', 'click', 'fill', 'scroll'],
  profiles: ['state'],
  deadlineMs: ({ wait }, { timeout }) => wait + timeout,
  async run({ message, wait: waitMs, pick }, context) {
    if (message.length > LONGEST_MESSAGE)
      throw new ReinsError('usage', `The message is longer than ${LONGEST_MESSAGE} characters.`);
    const [{ handOver }, { Picker }] = await Promise.all([import('./hand-over.ts'), import('./picker.ts')]);
    const picker = pick ? new Picker(context) : undefined;
    // What the person does is input too: the command must not run again if they navigate.
    const outcome = await context.act(
      () => context.page.mutate(context.op, () => handOver(context, { message, waitMs, picker })),
      { isChange: () => pick },
    );
    return { done: true, ...outcome, ...(picker?.picked && (await saved(context, picker.picked))) };
  },
  render({ waitedMs, note, picked, path = '' }) {
    if (!picked) return `✓ The person handed the tab back after ${timeSpan(waitedMs)}`;
    const { kind, box, elements, more } = picked;
    return [
      kind === 'box'
        ? `✓ The person drew a box of ${box.width}×${box.height} at ${box.x},${box.y}`
        : '✓ The person pointed at',
      ...elements.map(formatElement),
      ...(more ? [`- and ${count(more, 'more element')}`] : []),
      ...(note ? [`Their note: ${quote(note)}`] : []),
      `Picture: ${oneLine(path)}`,
    ].join('\n');
  },
});
