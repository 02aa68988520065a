// From what `plugin add` is given to an entry in a config file.

import { basename, join } from 'node:path';
import { applyEdits, modify, type ParseError, parse } from 'jsonc-parser';
import { ReinsError } from '../../../base/errors.ts';
import { reinsHome, resolvePath, userHome } from '../../../base/home.ts';
import { exists, firstThatExists } from '../../../base/named-file.ts';
import { quote } from '../../../base/text.ts';
import type { BaseContext, Caller } from '../../../pipeline/command.ts';
import type { Plugin } from '../../../settings/groups/logins.ts';
import { writePrivate } from '../../../store/files.ts';
import { decodeText, isRecord, parsing, readBytes, Unreadable } from '../../../store/reading.ts';

const FILE = /^(\.{1,2}|~|[a-z]:)?[\\/]/i;
const NPM = /^(?:@\w[\w.-]*\/)?(\w[\w.-]*)(?:@[\w.^~+-]+)?$/;
const GITHUB = /^(?:github:|https:\/\/github\.com\/)?(\w[\w-]*\/(\w[\w.-]*?))(?:\.git)?(#[\w./-]+)?$/;

const nameFrom = (stem: string) => stem.replace(/^(agent-browser|reins)-plugin-/, '');

/** The plugin that a reference stands for, before its manifest has been read. */
export async function pluginFrom(source: string, { cwd, env }: Caller): Promise<Plugin> {
  if (FILE.test(source)) {
    const path = resolvePath(source, cwd, env);
    if (!(await exists(path))) throw new ReinsError('not_found', `There is no file ${path}.`);
    const run = /\.[cm]?js$/.test(path) ? { command: 'node', args: [path] } : { command: path };
    return { name: nameFrom(basename(path).replace(/\.\w+$/, '')), ...run, capabilities: [] };
  }
  const [, repository, repositoryName, revision = ''] = GITHUB.exec(source) ?? [];
  const stem = repositoryName ?? NPM.exec(source)?.[1];
  if (!stem)
    throw new ReinsError('usage', `${quote(source)} is not a plugin reference.`, {
      hint: 'Give an npm package (name, @scope/name, name@1.2.3), a GitHub repository (owner/repo), or a file (./plugin.js).',
    });
  const spec = repository ? `github:${repository}${revision}` : source;
  return { name: nameFrom(stem), command: 'npx', args: ['-y', spec], capabilities: [], source: spec };
}

/** The file to write, and the one whose content it starts from. */
function filesFor({ caller: { cwd, env }, settings }: BaseContext, isProject: boolean): [string, string] {
  if (isProject) return [join(cwd, 'reins.json'), join(cwd, 'agent-browser.json')];
  if (settings.config) return [settings.config, settings.config];
  return [join(reinsHome(env), 'config.json'), join(userHome(env), '.agent-browser', 'config.json')];
}

/** Edits the file in place, so that its layout and comments stay. Gives its path. */
export async function register(plugin: Plugin, context: BaseContext, isProject: boolean): Promise<string> {
  const [path, hidden] = filesFor(context, isProject);
  // A new file of Reins's takes the place of agent-browser's, so it must carry that one's settings.
  const from = await firstThatExists([path, hidden]);
  const bytes = from ? await readBytes(from) : Buffer.from('{}\n');
  const edited = parsing(from ?? path, () => {
    const text = decodeText(bytes);
    const errors: ParseError[] = [];
    const config: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
    const listed = isRecord(config) && (config.plugins ?? []);
    if (errors.length || !Array.isArray(listed))
      throw new Unreadable('it is not a JSON object with a list of "plugins"');
    const index = listed.findLastIndex((entry) => isRecord(entry) && entry.name === plugin.name);
    const formattingOptions = { insertSpaces: true, tabSize: 2 };
    return applyEdits(text, modify(text, ['plugins', index], plugin, { formattingOptions }));
  });
  await writePrivate(path, edited);
  if (from && from !== path)
    context.warn(`Copied the settings of ${from}, since Reins now reads ${path} in its place.`);
  return path;
}
