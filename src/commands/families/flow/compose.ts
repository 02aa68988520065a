// From a session's journal to a flow.

import { ReinsError } from '../../../base/errors.ts';
import { escapeRegExp } from '../../../base/text.ts';
import type { Doc } from '../../../page/page.ts';
import type { Referent } from '../../../page/refs.ts';
import type { JournalEntry } from '../../../session/journal.ts';
import { type Flow, FORMAT_VERSION, type Locator, mapStrings, type Step } from './format.ts';

const depthOf = (doc: Doc): number => (doc.host ? 1 + depthOf(doc.host.doc) : 0);

export function locatorOf({ doc, testId, role, name, hint, context, row }: Referent): Locator {
  return {
    testId,
    role,
    name: name || undefined,
    near: hint?.kind === 'placeholder' ? undefined : hint?.text,
    in: context ?? row,
    frames: depthOf(doc) || undefined,
  };
}

/** A line whose words are drawn on the page, and free of digits and escapes, which may differ next time. */
const STEADY_TEXT =
  /^[+~-] +(?:- )?(?:heading "([^"\\\d…]{3,80})"|(?:text|alert|status|listitem): ([^\\\d…|·"]{3,80}?)(?:$| [|·] ))/;

function expectationOf({ effect, words }: JournalEntry): Step['expect'] {
  if (!effect || words === 'tab switch') return undefined;
  const lines = effect.page
    ? effect.page.view.split('\n').filter((line) => line.includes('- heading'))
    : effect.changes;
  const [, heading, text = heading] = lines.map((line) => STEADY_TEXT.exec(line.trimStart())).find(Boolean) ?? [];
  const path = effect.page && URL.parse(effect.page.url)?.pathname;
  // A number in a path is most often the id of what was just made.
  const url =
    path?.startsWith('/') && words !== 'open' ? `*${path.replace(/(?<=\/)[\w-]*\d[\w-]*(?=\/|$)/g, '*')}` : undefined;
  return url || text ? { url, text } : undefined;
}

/** `chosen` are the values that are to become variables, by name. */
export function composeFlow(entries: JournalEntry[], chosen: Record<string, string>): Flow {
  const variables: Flow['variables'] = {};
  const names = new Map(Object.entries(chosen).map(([name, value]) => [value, name]));
  const values = [...names.keys()]
    .sort((a, b) => b.length - a.length)
    .map((value) => `(?<![\\p{L}\\p{N}])${escapeRegExp(value)}(?![\\p{L}\\p{N}])`);
  const special = new RegExp([...values, '\\{\\{(?=\\w*\\}\\})'].join('|'), 'gu');
  const withVariables = (text: string) =>
    text.replace(special, (value) => {
      const name = names.get(value);
      if (name) variables[name] = { default: value };
      return `{{${name ?? ''}}}`;
    });

  const steps = entries.map((entry) => {
    const locators = Object.entries(entry.referents).map(([key, referent]) => [key, locatorOf(referent)]);
    const step = mapStrings(
      { do: entry.words, ...entry.input, ...Object.fromEntries(locators), expect: expectationOf(entry) },
      withVariables,
    );
    if (!entry.secretKey) return step;
    const field = entry.referents.selector;
    const stem =
      (field?.name || field?.hint?.text || '')
        .toLowerCase()
        .match(/[a-z\d]+/g)
        ?.slice(0, 3)
        .join('_') ?? 'secret';
    const name = Object.hasOwn(chosen, stem) ? `secret_${stem}` : stem;
    variables[name] = { secret: true };
    return { ...step, [entry.secretKey]: `{{${name}}}` };
  });
  const unused = Object.keys(chosen).find((name) => !variables[name]);
  if (unused) throw new ReinsError('usage', `No step has the value given for --var ${unused}. Nothing was saved.`);
  return { reinsFlow: FORMAT_VERSION, variables, steps };
}
