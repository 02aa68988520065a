import * as z from 'zod';
import { arg } from './argument.ts';

const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

const HEADERS = z
  .record(z.string(), z.string('expected text in quotes'), 'expected a JSON object of names and values')
  .superRefine((headers, context) => {
    for (const [name, value] of Object.entries(headers)) {
      // A bad name is not repeated, since it may be a whole header with its secret.
      if (!NAME.test(name)) context.addIssue({ code: 'custom', message: 'a name has a space, a colon or the like' });
      else if (!VALUE.test(value))
        context.addIssue({ code: 'custom', path: [name], message: 'expected one line of Latin-1 text' });
    }
  });

/** HTTP headers, as a JSON object. */
export const headersArgument = (help: string) => arg.json(HEADERS, help);

export function lowerCased(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}
