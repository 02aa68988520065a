import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, ReinsError } from '../base/errors.ts';
import { type Environment, reinsHome, userHome } from '../base/home.ts';

export interface ConfigFile {
  path: string;
  values: Record<string, unknown>;
  /** False for a file that was merely found in the working folder. */
  trusted: boolean;
}

function readConfig(path: string, trusted: boolean): ConfigFile {
  let values: unknown;
  try {
    values = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw new ReinsError('usage', `Cannot read the config file ${path}: ${messageOf(error)}`);
  }
  if (typeof values !== 'object' || !values || Array.isArray(values)) {
    throw new ReinsError('usage', `The config file ${path} must hold a JSON object.`);
  }
  return { path, trusted, values: { ...values } };
}

/** The config files that apply, from the highest rank to the lowest. */
export function configFiles(named: string | undefined, cwd: string, env: Environment): ConfigFile[] {
  if (named) return [readConfig(named, true)];
  const project = [join(cwd, 'reins.json'), join(cwd, 'agent-browser.json')].find(existsSync);
  const user = [join(reinsHome(env), 'config.json'), join(userHome(env), '.agent-browser', 'config.json')].find(
    existsSync,
  );
  return [...(project ? [readConfig(project, false)] : []), ...(user ? [readConfig(user, true)] : [])];
}
