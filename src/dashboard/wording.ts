// An error as the page shows it, to a person who has a form and buttons, and no command line.
import type { ReinsError } from '../base/errors.ts';
import type { Outcome } from './protocol.ts';

const FIELDS: Record<string, string> = { session: 'name', url: 'address' };
const SPEAKS_OF_COMMANDS = /`reins |(^|\s)--?[a-z]/;

export function outcomeOf({ message, hint }: ReinsError): Outcome {
  const error = message.replace(
    /(?<=^|\s)(?:--([a-z][a-z-]+)|URL\b)/g,
    (_, name = 'url') => FIELDS[name] ?? name.replaceAll('-', ' '),
  );
  return { error, hint: hint && !SPEAKS_OF_COMMANDS.test(hint) ? hint : undefined };
}
