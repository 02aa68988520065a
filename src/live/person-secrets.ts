// Registers what a person types into a secret field, so that the agent never reads it.
import { ignore } from '../base/errors.ts';
import { Operation } from '../base/operation.ts';
import type { Page } from '../page/page.ts';
import type { Secrets } from '../security/secrets.ts';
import { type Focus, findFocus } from './person-tool.ts';

const LOOK_LIMIT_MS = 1000;

/** With `text`, also what the field is about to hold, since the page may send that off at once. */
export function keepFocusedSecret(secrets: Secrets, { doc, field }: Focus, text?: string): void {
  if (!field?.secret) return;
  const { value, start, end } = field.secret;
  const key = `${doc.frame.documentId} ${field.id}`;
  secrets.addFromPerson(key, value);
  if (text) secrets.addFromPerson(key, value.slice(0, start) + text + value.slice(end));
}

/** For a person at the browser's own window, whose keys do not pass through Reins. */
export async function lookForSecret(secrets: Secrets, page: Page): Promise<void> {
  if (page.driver.navigation.pendingUrl) return;
  using op = new Operation(LOOK_LIMIT_MS);
  const focus = await findFocus({ op, page }).catch(ignore);
  if (focus) keepFocusedSecret(secrets, focus);
}
