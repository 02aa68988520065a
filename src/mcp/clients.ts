// What the common clients do that the protocol does not lead one to expect. `npm run test:clients` runs the real ones.
import { readFile } from 'node:fs/promises';
import { ignore } from '../base/errors.ts';
import type { Environment } from '../base/home.ts';
import { DISPLAY_VARIABLE, hasDisplay } from '../hosts/process/display.ts';

interface Habits {
  /** Its model is given `structuredContent` in place of the text and the images, or beside them. */
  showsStructured?: boolean;
  /** It may ask for progress, but shows it to nobody. */
  dropsProgress?: boolean;
}

/** By `clientInfo.name`. */
const HABITS = new Map<string | undefined, Habits>([
  ['claude-code', { showsStructured: true, dropsProgress: true }],
  ['codex-mcp-client', { showsStructured: true, dropsProgress: true }],
  ['gemini-cli-mcp-client', { showsStructured: true, dropsProgress: true }],
]);

export const habitsOf = (client: string | undefined): Habits => HABITS.get(client) ?? {};

/** Gemini CLI adds this to every tool's schema, and passes on what its model gives. */
export const CLIENTS_OWN_FIELDS = ['wait_for_previous'];

/** A client starts its servers with few of its variables. Without these, a window would open where nobody sees it. */
export async function withClientsDisplay(env: Environment): Promise<Environment> {
  if (hasDisplay(env)) return env;
  const variables = (await readFile(`/proc/${process.ppid}/environ`, 'utf8').catch(ignore))?.split('\0') ?? [];
  const ofDisplay = variables.flatMap((variable) => {
    const [, name = '', value] = /^([^=]+)=(.*)$/s.exec(variable) ?? [];
    return DISPLAY_VARIABLE.test(name) ? [[name, value]] : [];
  });
  return { ...Object.fromEntries(ofDisplay), ...env };
}
