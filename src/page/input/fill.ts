// Puts text into fields and editors, and reads it back.

import { ReinsError } from '../../base/errors.ts';
import { quote, shorten } from '../../base/text.ts';
import type { Field } from '../../inpage/protocol.ts';
import { describe } from '../describe.ts';
import { type PageCall, type Target, unlessInterrupted } from '../targets.ts';
import { insertText, press } from './keyboard.ts';
import { whenReady } from './obstacles.ts';

type ReadyField = Extract<Field, { outcome: 'ready' }>;

const OTHER_COMMANDS: Record<string, string> = { select: 'select', checkbox: 'check', radio: 'check', file: 'upload' };
const FORMATS: Record<string, string> = {
  date: '2031-03-09',
  time: '17:45',
  'datetime-local': '2031-03-09T17:45',
  month: '2031-03',
  week: '2031-W10',
  color: '#ff8800',
  range: '50',
  number: '12.5',
};
const EDITOR_WORK_MS = 600;
const EDITOR_CATCH_UP_MS = 300;

export function enterField(call: PageCall, target: Target, selection: 'all' | 'end'): Promise<ReadyField> {
  return whenReady<ReadyField>(call, target, async () => {
    const field = await call.page.call(call.op, target.doc, 'enterField', target.id, selection);
    if (field.outcome !== 'unfillable') return field;
    const hint = `Use \`reins ${OTHER_COMMANDS[field.type] ?? 'click'}\` on it, or pick the field itself from \`reins snapshot -i\`.`;
    throw new ReinsError('not_actionable', `Element ${describe(target)} is not a text field. Nothing was done.`, {
      hint,
    });
  });
}

function refusal(target: Target, field: ReadyField, text: string): ReinsError {
  const example = FORMATS[field.type];
  const given = field.secret ? 'the text' : quote(shorten(text, 60));
  return new ReinsError('not_verified', `${describe(target)} does not take ${given}.`, {
    hint: example && `It takes a value such as ${example}.`,
  });
}

/** An editor may end its text with a line break of its own, and use the system's line ends. */
const normalise = (text: string) => text.replaceAll('\r\n', '\n').replace(/\n$/, '');

/** Editors differ in which way of entering text they leave untouched, so each is tried until the text reads back exactly. */
async function fillEditor(call: PageCall, target: Target, { id, secret }: ReadyField, text: string): Promise<void> {
  const { op, page } = call;
  const selectAll = async () => {
    await press(call, 'ControlOrMeta+a');
    // Editors learn of a selection from an event that comes later.
    await page.call(op, target.doc, 'nextFrame');
  };
  const paste = async () => {
    if (!(await page.call(op, target.doc, 'offerPaste', id, text))) await insertText(call, text);
  };
  const lineByLine = async () => {
    await press(call, 'Delete');
    for (const [index, line] of text.split(/\r?\n/).entries()) {
      if (index) await press(call, 'Enter');
      if (line) await insertText(call, line);
    }
  };
  // In a chat box Enter sends, so it is pressed only where the editor has made one line of several.
  const ways = text ? [paste, () => insertText(call, text)] : [() => press(call, 'Delete')];
  let held = '';
  for (const way of ways) {
    await selectAll();
    await way();
    // An editor may take a paste in several steps, and drop it if the selection moves meanwhile.
    await op.poll(async () => !(await page.call(op, target.doc, 'activity')).tasks.length || undefined, EDITOR_WORK_MS);
    const isExact = await op.poll(async () => {
      await selectAll();
      const readings = await page.call(op, target.doc, 'readField', id);
      held = readings.at(-1) ?? '';
      return readings.some((reading) => normalise(reading) === normalise(text)) || undefined;
    }, EDITOR_CATCH_UP_MS);
    if (isExact) return press(call, 'ArrowRight');
    const lostBlankLines =
      text.includes('\n\n') && held.replace(/\s+/g, '') === text.replace(/\s+/g, '') && held.includes('\n');
    if (way === ways[1] && lostBlankLines) ways.push(lineByLine);
  }
  await press(call, 'ArrowRight');
  const holds = secret ? '' : ` It now holds ${quote(shorten(held, 300))}.`;
  throw new ReinsError('not_verified', `${describe(target)} did not keep the text exactly.${holds}`, {
    hint: 'Try `reins type`, which sends keys one by one.',
  });
}

/** Gives the field, for `readBack` to check once the page has settled. */
export async function fill(call: PageCall, target: Target, text: string, isSecret: boolean): Promise<ReadyField> {
  const { op, page } = call;
  const field = await enterField(call, target, 'all');
  // An editor's text comes on standard input for its length, not for secrecy.
  if (isSecret && field.kind !== 'editor') {
    await page.call(op, target.doc, 'keepSecret', field.id);
    field.secret = true;
  }
  if (field.secret) call.keepSecret(text);
  if (field.kind === 'editor') await fillEditor(call, target, field, text);
  else if (field.kind === 'picker') {
    const taken = await page.call(op, target.doc, 'setValue', field.id, text.trim()).catch(unlessInterrupted);
    if (taken === '' && text) throw refusal(target, field, text);
  } else {
    if (field.type === 'number' && !/^(-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)?$/i.test(text.trim()))
      throw refusal(target, field, text);
    const [before] = await page.call(op, target.doc, 'readField', field.id);
    await (text ? insertText(call, field.type === 'number' ? text.trim() : text) : press(call, 'Delete'));
    Object.assign(field, { before });
  }
  return field;
}

/** What the field made of the text, if that differs from it. Fails if it took none of it. */
export async function readBack(
  { op, page }: PageCall,
  target: Target,
  field: ReadyField & { before?: string },
  text: string,
): Promise<string | undefined> {
  if (field.kind === 'editor') return undefined;
  const [held] = (await page.call(op, target.doc, 'readField', field.id).catch(unlessInterrupted)) ?? [];
  if (held === undefined || held === text.replaceAll('\r\n', '\n')) return undefined;
  const essence = (value: string) => value.replace(/[^\p{L}\p{N}]+/gu, '').toLowerCase();
  const isUnmoved = held === field.before && !essence(text).startsWith(essence(held));
  if ((held && !isUnmoved && (text || !essence(held))) || (!text && !essence(held))) return held;
  const holds = field.secret || !held ? '' : ` It holds ${quote(shorten(held, 200))}.`;
  throw new ReinsError('not_verified', `${describe(target)} did not take the text.${holds}`, {
    hint: 'It may listen only to keys: try `reins type --clear`.',
  });
}
