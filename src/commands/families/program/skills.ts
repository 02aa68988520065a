import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { packagePath } from '../../../base/package.ts';
import { columns, oneLine, quote, shorten } from '../../../base/text.ts';
import { type BaseContext, command, LOCAL } from '../../../pipeline/command.ts';

const SKILLS = { ...LOCAL, profiles: ['state' as const] };

/** The references of agent-browser's core skill, and the page of the manual that covers the same. */
const PAGES_AS_REFERENCES = new Map(
  Object.entries({
    commands: 'commands',
    authentication: 'logins',
    'snapshot-refs': 'snapshots',
    'session-management': 'sessions',
    'proxy-support': 'network',
    'trust-boundaries': 'security',
    'video-recording': 'captures',
    profiling: 'debugging',
    streaming: 'stream',
    webgpu: 'settings',
  }),
);

const read = (path: string) => new TextDecoder().decode(readFileSync(path));

function folderOf({ settings: { skillsDir = packagePath('skills') } }: BaseContext): string {
  if (existsSync(skillsDir)) return skillsDir;
  throw new ReinsError('file_error', `There is no skills folder at ${skillsDir}.`, { hint: 'Correct --skills-dir.' });
}

function namesIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => existsSync(join(folder, name, 'SKILL.md')))
    .sort();
}

function pathOf(name: string, folder: string): string {
  const names = namesIn(folder);
  if (names.includes(name)) return join(folder, name);
  throw new ReinsError('usage', `There is no skill ${quote(name)}.`, { hint: `The skills are: ${names.join(', ')}.` });
}

/** The files that a skill loads on demand. */
function extrasOf(skill: string): { name: string; path: string }[] {
  return ['references', 'templates'].flatMap((kind) => {
    const entries = existsSync(join(skill, kind)) ? readdirSync(join(skill, kind), { withFileTypes: true }) : [];
    return entries
      .filter((entry) => !entry.isDirectory())
      .map((entry) => ({ name: parse(entry.name).name, path: `${kind}/${entry.name}` }));
  });
}

/** From the front matter, where it may be quoted or folded over several lines. */
function descriptionIn(text: string): string {
  const [, frontMatter = ''] = /^---\r?\n(.*?)^---/ms.exec(text) ?? [];
  const [, description = ''] = /^description:[ \t]*(?:[>|][+-]?)?(.*(?:\r?\n[ \t]+.*)*)/m.exec(frontMatter) ?? [];
  return description
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/^(["'])(.*)\1$/, '$2');
}

const skillsList = command({
  words: 'skills list',
  aliases: ['skills'],
  summary: 'List the skills: instructions for agents that match this version',
  examples: ['skills'],
  ...SKILLS,
  async run(_, context) {
    const folder = folderOf(context);
    const skills = namesIn(folder).map((name) => ({
      name,
      description: descriptionIn(read(join(folder, name, 'SKILL.md'))),
      references: extrasOf(join(folder, name)).map((extra) => extra.name),
    }));
    return { skills };
  },
  render: ({ skills }) =>
    columns(skills.map(({ name, description }) => [name, oneLine(shorten(description, 110))])) ||
    'There are no skills.',
});

const skillsGet = command({
  words: 'skills get',
  summary: 'Print a skill, or one of its references',
  examples: ['skills get core', 'skills get core --ref data', 'skills get --all --full'],
  args: { names: arg.text('The skills').many().default(['core']).named('NAME') },
  flags: {
    ref: arg.text('Only this reference').many().optional().named('NAME'),
    full: arg.flag('With all its references and templates'),
    all: arg.flag('Every skill'),
  },
  ...SKILLS,
  async run({ names, ref: wanted, full, all }, context) {
    const folder = folderOf(context);
    const paths = (all ? namesIn(folder) : names).map((name) => pathOf(name, folder));
    const known = paths.flatMap(extrasOf).map(({ name }) => name);
    const asked = wanted?.map((name) => parse(name).name);
    const pagesOf = (skill: string) =>
      skill === packagePath('skills/core')
        ? (asked ?? []).flatMap((name) => (known.includes(name) ? [] : (PAGES_AS_REFERENCES.get(name) ?? [])))
        : [];
    const hasPages = paths.some((skill) => pagesOf(skill).length);
    const missing = asked?.find((name) => !known.includes(name) && !(hasPages && PAGES_AS_REFERENCES.has(name)));
    if (missing !== undefined) {
      const hint = `The references are: ${known.join(', ') || 'none'}.`;
      throw new ReinsError('usage', `There is no reference ${quote(missing)}.`, { hint });
    }
    const skills = paths.map((skill) => ({
      name: parse(skill).base,
      content: asked && !full ? undefined : read(join(skill, 'SKILL.md')),
      files: extrasOf(skill)
        .filter(({ name }) => full || asked?.includes(name))
        .map(({ path }) => path)
        .concat(pagesOf(skill).map((page) => `../../docs/${page}.md`))
        .map((path) => ({ path, content: read(join(skill, path)) })),
    }));
    return { skills };
  },
  render: ({ skills }) =>
    skills
      .flatMap(({ content, files }) => [content ?? [], files.map((file) => file.content)].flat())
      .map((text) => text.trimEnd())
      .join('\n\n'),
});

const skillsPath = command({
  words: 'skills path',
  summary: 'Print the folder of the skills, or of one',
  examples: ['skills path', 'skills path core'],
  args: { name: arg.text('A skill').optional() },
  ...SKILLS,
  run: async ({ name }, context) => ({ path: name ? pathOf(name, folderOf(context)) : folderOf(context) }),
  render: ({ path }) => path,
});

export const skillCommands = { skillsList, skillsGet, skillsPath };
