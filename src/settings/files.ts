import { join } from 'node:path';
import { messageOf, ReinsError } from '../base/errors.ts';
import { type Environment, reinsHome, userHome } from '../base/home.ts';
import { firstThatExists, readNamedFile } from '../base/named-file.ts';
import { type JsonText, readJsonText } from './json-text.ts';

const LARGEST_FILE_MB = 1;

export interface ConfigPlace {
  path: string;
  /** False for a file that was merely found in the working folder. */
  trusted: boolean;
}

export interface ConfigFile extends ConfigPlace, Pick<JsonText, 'placeOf'> {
  values: Record<string, unknown>;
}

/** The config files that apply, from the highest rank to the lowest. */
export async function configPlaces(named: string | undefined, cwd: string, env: Environment): Promise<ConfigPlace[]> {
  if (named) return [{ path: named, trusted: true }];
  const [project, user] = await Promise.all([
    firstThatExists([join(cwd, 'reins.json'), join(cwd, 'agent-browser.json')]),
    firstThatExists([join(reinsHome(env), 'config.json'), join(userHome(env), '.agent-browser', 'config.json')]),
  ]);
  return [...(project ? [{ path: project, trusted: false }] : []), ...(user ? [{ path: user, trusted: true }] : [])];
}

async function readText({ path, trusted }: ConfigPlace, takesPipe: boolean): Promise<string> {
  try {
    // A stranger's repository could link the name to a device or a pipe.
    return new TextDecoder().decode(await readNamedFile(path, LARGEST_FILE_MB, { takesPipe: takesPipe && trusted }));
  } catch (error) {
    throw new ReinsError('usage', `Cannot read the config file ${path}: ${messageOf(error)}.`);
  }
}

export async function readConfig(place: ConfigPlace, takesPipe: boolean): Promise<ConfigFile> {
  const { value, placeOf } = readJsonText(await readText(place, takesPipe), place.path);
  if (typeof value !== 'object' || !value || Array.isArray(value)) {
    throw new ReinsError('usage', `The config file ${place.path} must hold a JSON object.`, {
      hint: 'Such as {"headed": true}.',
    });
  }
  return { ...place, placeOf, values: { ...value } };
}
