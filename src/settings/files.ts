import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, ReinsError } from '../base/errors.ts';
import { type Environment, reinsHome, userHome } from '../base/home.ts';
import { type JsonText, readJsonText } from './json-text.ts';

const LARGEST_FILE_BYTES = 2 ** 20;

export interface ConfigPlace {
  path: string;
  /** False for a file that was merely found in the working folder. */
  trusted: boolean;
}

export interface ConfigFile extends ConfigPlace, Pick<JsonText, 'placeOf'> {
  values: Record<string, unknown>;
}

/** The config files that apply, from the highest rank to the lowest. */
export function configPlaces(named: string | undefined, cwd: string, env: Environment): ConfigPlace[] {
  if (named) return [{ path: named, trusted: true }];
  const project = [join(cwd, 'reins.json'), join(cwd, 'agent-browser.json')].find(existsSync);
  const user = [join(reinsHome(env), 'config.json'), join(userHome(env), '.agent-browser', 'config.json')].find(
    existsSync,
  );
  return [...(project ? [{ path: project, trusted: false }] : []), ...(user ? [{ path: user, trusted: true }] : [])];
}

function readText({ path, trusted }: ConfigPlace): string {
  try {
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found) throw new Error('there is no such file');
    // A stranger's repository could link the name to a device or a pipe, which would never end.
    if (trusted ? found.isDirectory() : !found.isFile()) throw new Error('it is not a file');
    if (found.size > LARGEST_FILE_BYTES) throw new Error('it is larger than 1 MB');
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new ReinsError('usage', `Cannot read the config file ${path}: ${messageOf(error)}.`);
  }
}

export function readConfig(place: ConfigPlace): ConfigFile {
  const { value, placeOf } = readJsonText(readText(place), place.path);
  if (typeof value !== 'object' || !value || Array.isArray(value)) {
    throw new ReinsError('usage', `The config file ${place.path} must hold a JSON object.`, {
      hint: 'Such as {"headed": true}.',
    });
  }
  return { ...place, placeOf, values: { ...value } };
}
