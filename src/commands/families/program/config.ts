import { arg } from '../../../base/argument.ts';
import { columns, oneLine } from '../../../base/text.ts';
import { command, LOCAL } from '../../../pipeline/command.ts';
import { configPlaces } from '../../../settings/files.ts';
import { SETTING_ENTRIES } from '../../../settings/table.ts';

const HIDDEN = '<hidden>';

/** Structures hold headers and plugins' arguments; addresses hold passwords and keys. */
function masked(value: unknown, isSecret: boolean): unknown {
  if (Array.isArray(value)) return value.map((each) => masked(each, isSecret));
  if (typeof value === 'object' && value) return Object.fromEntries(Object.keys(value).map((key) => [key, HIDDEN]));
  if (typeof value !== 'string') return value;
  if (isSecret) return HIDDEN;
  return value.replace(/(?<=:\/\/).*@|^[^\s/@]+:.*@/, `${HIDDEN}@`).replace(/(?<=:\/\/[^\s?]*\?)\S+/, HIDDEN);
}

export const configShow = command({
  words: 'config show',
  aliases: ['config'],
  summary: 'Print each setting that is not at its default, and where its value came from',
  details: 'Secrets, and the passwords and queries of addresses, are hidden.',
  examples: ['config show', 'config show --all'],
  flags: { all: arg.flag('The defaults too') },
  ...LOCAL,
  // The timeout is among the settings that it shows, and may be one that nothing could meet.
  deadlineMs: () => 30_000,
  async run({ all }, { settings, sources, caller }) {
    const shown = SETTING_ENTRIES.filter(([key]) => all || sources[key]).map(
      ([key, { value }]): [string, { value: unknown; source: string }] => [
        key,
        { value: masked(settings[key], value.traits.kind === 'secret') ?? null, source: sources[key] ?? 'default' },
      ],
    );
    return { files: await configPlaces(settings.config, caller.cwd, caller.env), settings: Object.fromEntries(shown) };
  },
  render: ({ files, settings }) =>
    [
      columns(
        Object.entries(settings).map(([key, { value, source }]) => [key, oneLine(JSON.stringify(value)), source]),
      ) || 'Every setting is at its default.',
      files.length ? `Files read: ${files.map(({ path }) => path).join(', ')}` : 'No config file was found.',
    ].join('\n\n'),
});
