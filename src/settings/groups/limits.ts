import { isIPv6 } from 'node:net';
import * as z from 'zod';
import { Argument, arg, COMMAS } from '../../base/argument.ts';
import { quote, shorten } from '../../base/text.ts';
import { setting } from '../setting.ts';

/** A host as URLs spell it, after `*.` if it stands for its subdomains too. */
function domainPattern(given: string, context: z.RefinementCtx): string {
  const [, star = '', text = ''] = /^(\*\.)?(.*)$/s.exec(given.trim()) ?? [];
  const host = isIPv6(text) ? `[${text}]` : text;
  const isBare = /^\[[\da-f:.]+\]$/i.test(host) || !/[\s/\\:@?#*,;"']|^\.|\.\./.test(host);
  const url = isBare ? URL.parse(`http://${host}`) : null;
  if (url) return star + url.hostname.replace(/\.$/, '');
  const message = `${quote(shorten(given, 80))} is not a host such as example.com or *.example.com, with no scheme, port or path`;
  context.addIssue({ code: 'custom', message });
  return given;
}

const domains = new Argument(
  () =>
    z
      .array(z.string().transform(domainPattern))
      .min(1, 'expected at least one host')
      .transform((patterns) => [...new Set(patterns)].sort()),
  {
    kind: 'text',
    help: 'The only hosts that the session may reach, such as example.com,*.example.com',
    fromText: (text) => text,
    isMany: true,
    separator: COMMAS,
    placeholder: 'HOSTS',
  },
);

/** A project's file may add a limit, but not replace the user's. */
const limit = { harmless: true, yieldsToUser: true };

export const LIMITS = {
  allowedDomains: setting(domains.optional(), { ...limit, fixed: 'session' }),
  actionPolicy: setting(arg.path('A JSON file of the actions to allow, deny or confirm').optional(), limit),
  confirmActions: setting(
    arg
      .text('Categories of action that wait for a confirmation; `send` holds the requests that they set off')
      .many(COMMAS)
      .optional()
      .named('CATEGORIES'),
    limit,
  ),
  confirmInteractive: setting(arg.flag('Ask for confirmations on the terminal, and deny without one'), limit),
  contentBoundaries: setting(arg.flag('Mark where text from a page begins and ends'), limit),
  maxOutput: setting(
    arg.integer('Cut text from a page after this many characters', { min: 1 }).optional().named('CHARS'),
    limit,
  ),
};
