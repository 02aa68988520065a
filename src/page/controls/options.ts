// Which option a caller means, and whether a closed dropdown shows it.
import { ReinsError } from '../../base/errors.ts';
import { nearest, quote, shorten } from '../../base/text.ts';
import type { Choice, Face } from '../../inpage/controls/protocol.ts';
import { describe } from '../describe.ts';
import type { Target } from '../targets.ts';
import { fold, hasItem, hasWords } from './compare.ts';

const CHOICES_SHOWN = 12;

const only = <T>(all: T[]) => (all.length === 1 ? all[0] : undefined);

/** By value, by label, and by label in any case. `loosely` adds the only option that is also called so, or starts so. */
export function findChoice(choices: Choice[], wanted: string, how: 'exactly' | 'loosely'): Choice | undefined {
  const text = fold(wanted);
  const usableFirst = choices.toSorted((a, b) => Number(a.disabled) - Number(b.disabled));
  const exact =
    usableFirst.find(({ value }) => value === wanted) ??
    usableFirst.find(({ label }) => label === wanted.trim()) ??
    usableFirst.find(({ label }) => fold(label) === text);
  if (exact || how === 'exactly' || !text) return exact;
  return (
    only(choices.filter(({ aliases }) => aliases.some((alias) => fold(alias) === text))) ??
    only(choices.filter(({ label }) => fold(label).startsWith(`${text} `))) ??
    only(
      choices.filter(({ label }) => / [/>›] /.test(label) && fold(label).endsWith(` ${text}`) && hasItem(label, text)),
    )
  );
}

/** `extent` says how much of the list was seen. */
export function noSuchChoice(
  target: Target,
  choices: Choice[],
  wanted: string,
  extent: 'whole' | 'searched' | 'part',
): ReinsError {
  const labels = [...new Set(choices.map(({ label }) => label))];
  const likely = [
    ...new Set([
      ...labels.filter((label) => fold(label).includes(fold(wanted))),
      ...nearest(wanted, labels, 3),
      ...labels,
    ]),
  ];
  const named = likely.slice(0, CHOICES_SHOWN).map((label) => quote(shorten(label, 60)));
  const more =
    likely.length > named.length ? `, and ${likely.length - named.length} more that \`reins options\` lists` : '';
  const path = choices.some(({ isOpen }) => isOpen === false)
    ? ' For an option further down, give each step of the way to it.'
    : '';
  const [what, option] = [describe(target), quote(wanted)];
  const message = {
    whole: `${what} has no option ${option}.`,
    searched: `A search in ${what} found no option ${option}.`,
    part: labels.length
      ? `${option} is not among the options that ${what} has shown, which may not be all.`
      : `${what} showed no options.`,
  }[extent];
  const hint = labels.length
    ? `It ${extent === 'whole' ? 'has' : 'showed'} ${named.join(', ')}${more}.${path}`
    : undefined;
  return new ReinsError('not_found', message, { hint });
}

export function usable(target: Target, choice: Choice): Choice {
  if (choice.disabled)
    throw new ReinsError('not_actionable', `The option ${quote(choice.label)} of ${describe(target)} is disabled.`);
  return choice;
}

/** `others` are the list's other options. A text that is one of them is never read as holding this one. */
export function isAmong(texts: string[], choice: Choice, others: Choice[]): boolean {
  const names = [choice.label, ...choice.aliases, choice.value].map(fold);
  const rivals = others.filter(({ label }) => fold(label) !== names[0]);
  const isRival = (name: string) =>
    rivals.some(({ label, aliases }) => [label, ...aliases].some((each) => fold(each) === name));
  const own = names.filter((name, at) => name && (!at || !isRival(name)));
  const pieces = texts.length > 1 ? [...texts, texts.join(' ')] : texts;
  return pieces.map(fold).some((text) => {
    if (own.includes(text)) return true;
    if (isRival(text)) return false;
    const start = /^(.{4,}?)\s*(…|\.\.\.)$/.exec(text)?.[1];
    if (start)
      return fold(choice.label).startsWith(start) && !rivals.some(({ label }) => fold(label).startsWith(start));
    return (
      hasItem(text, choice.label) && !rivals.some(({ label }) => hasItem(label, choice.label) && hasItem(text, label))
    );
  });
}

/** Whether words such as "Sort by Price" name this option, and no longer one. */
export function isNamedIn(text: string, choice: Choice, others: Choice[]): boolean {
  const isLonger = ({ label }: Choice) =>
    fold(label) !== fold(choice.label) && hasWords(label, choice.label) && hasWords(text, label);
  return hasWords(text, choice.label) && !others.some(isLonger);
}

/** All that a face says of its value. */
export const wordsOn = ({ texts, input }: Face) => (input?.value ? [...texts, input.value] : texts);
