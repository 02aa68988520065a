import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { columns, count, oneLine, quote, shorten } from '../../base/text.ts';
import type { ReactDetails, ReactTool, RenderCounts, SuspenseBoundary } from '../../inpage/tools/protocol.ts';
import { askReact } from '../../page/react.ts';
import { command, READS_TAB, type TabContext } from '../../pipeline/command.ts';

const READS_REACT = { ...READS_TAB, policy: ['get' as const], profiles: ['react' as const] };
const DEEPEST_INDENT = 40;

async function renderersIn(context: TabContext) {
  const renderers = await askReact(context, context.page.scope, 'renderers');
  if (!renderers) {
    throw new ReinsError('failed', 'React DevTools hook not installed - relaunch with --enable react-devtools.', {
      hint: context.session.settings.enable?.includes('react-devtools')
        ? 'This page was loaded before the hook. Run `reins reload`.'
        : 'Run `reins close`, then `reins open --enable react-devtools URL`.',
    });
  }
  if (renderers.length) return renderers;
  throw new ReinsError('not_found', 'React has not started on this page.', {
    hint: 'If the app is inside a frame, choose that with `reins frame SEL`.',
  });
}

async function ask<Method extends keyof ReactTool>(
  context: TabContext,
  method: Method,
  ...args: Parameters<ReactTool[Method]>
) {
  await renderersIn(context);
  return askReact(context, context.page.scope, method, ...args);
}

const label = ({ id, name, key }: { id: number; name: string; key: string | null }) =>
  `${oneLine(name)} [id=${Number(id)}${key === null ? '' : `, key=${quote(shorten(key, 60))}`}]`;

const tree = command({
  words: 'react tree',
  summary: "Show a React app's components",
  details: 'Every `react` command needs a session that was started with --enable react-devtools.',
  examples: ['react tree', 'react tree --depth 3'],
  flags: { depth: arg.integer('Only components nested at most this deep', { min: 0 }).optional().short('d') },
  ...READS_REACT,
  async run({ depth = Number.POSITIVE_INFINITY }, context) {
    const renderers = await renderersIn(context);
    const all = (await askReact(context, context.page.scope, 'tree')) ?? [];
    const nodes = all.filter((node) => node.depth <= depth);
    return { renderers, nodes, omitted: all.length - nodes.length };
  },
  render: ({ renderers, nodes, omitted }) =>
    [
      ...renderers.map(({ version, build }) => oneLine(`React ${version} (${build} build)`)),
      ...nodes.map((node) => `${'  '.repeat(Math.min(node.depth, DEEPEST_INDENT))}- ${label(node)}`),
      ...(omitted ? [`… ${count(omitted, 'deeper component')} left out`] : []),
    ].join('\n'),
});

function renderDetails({ props, state, hooks, context, parents, source, ...identity }: ReactDetails): string {
  const json = (value: unknown) => JSON.stringify(value);
  const lines = [
    `props: ${json(props)}`,
    state !== undefined && `state: ${json(state)}`,
    ...hooks.map(({ kind, value }, at) => `hook ${at + 1} (${kind}): ${json(value)}`),
    ...context.map(({ name, value }) => `context ${name}: ${json(value)}`),
    parents.length > 0 && `inside: ${parents.join(' < ')}`,
    source && `source: ${source.url}:${source.line}:${source.column}`,
  ];
  return [label(identity), ...lines.flatMap((line) => (line ? `  ${oneLine(line)}` : []))].join('\n');
}

const inspect = command({
  words: 'react inspect',
  summary: "Show a component's props, state, hooks and source",
  examples: ['react inspect 4'],
  args: { id: arg.integer('From `react tree`', { min: 1 }) },
  flags: { raw: arg.flag('Show passwords and tokens too') },
  ...READS_REACT,
  policy: { of: ({ raw }) => (raw ? ['get', 'eval'] : ['get']), all: ['get', 'eval'] },
  async run({ id, raw }, context) {
    const details = await ask(context, 'inspect', id, raw);
    if (details) return details;
    throw new ReinsError('not_found', `No component with the id ${id} is mounted.`, {
      hint: '`reins react tree` lists the ids.',
    });
  },
  render: renderDetails,
});

const startRenders = command({
  words: 'react renders start',
  summary: 'Start to count the renders of each component',
  examples: ['react renders start'],
  ...READS_REACT,
  role: 'forPeople',
  async run(_, context) {
    if (await ask(context, 'startRenders')) return { started: true };
    throw new ReinsError('failed', 'Renders are already being counted.', { hint: 'Run `reins react renders stop`.' });
  },
  render: () => '✓ Counting renders; `reins react renders stop` shows them',
});

function renderRow({ name, mounts, updates, selfMs, causes }: RenderCounts): string[] {
  const why = Object.entries(causes)
    .sort(([, a], [, b]) => b - a)
    .map(([cause, times]) => `${cause} ×${times}`);
  return [name, mounts, updates, selfMs ?? '-', why.join(', ')].map((cell) => oneLine(String(cell)));
}

const stopRenders = command({
  words: 'react renders stop',
  summary: 'Show which components rendered, how often and why',
  examples: ['react renders stop'],
  ...READS_REACT,
  role: 'forPeople',
  async run(_, context) {
    const profile = await ask(context, 'stopRenders');
    if (profile) return profile;
    throw new ReinsError('failed', 'Renders are not being counted on this page.', {
      hint: 'Run `reins react renders start`. Loading a new document ends the count.',
    });
  },
  render({ commits, durationMs, components }) {
    const heading = `${count(commits, 'commit')} in ${Math.round(durationMs)} ms`;
    const rows = [['Component', 'Mounts', 'Updates', 'Self ms', 'Updated by'], ...components.map(renderRow)];
    return components.length ? `${heading}\n${columns(rows)}` : heading;
  },
});

function renderBoundary({ id, parent, status, dynamic, suspendedMs, children }: SuspenseBoundary): string {
  const history = dynamic ? `dynamic, its fallback was shown for ${Math.round(suspendedMs)} ms` : 'static';
  const place = `${parent ? ` in ${parent}` : ''}${children.length ? `, around ${children.join(', ')}` : ''}`;
  return oneLine(`- Suspense [id=${id}]${place}: ${status}, ${history}`);
}

const suspense = command({
  words: 'react suspense',
  summary: 'List the Suspense boundaries, and which of them have had to wait',
  examples: ['react suspense', 'react suspense --only-dynamic'],
  flags: { onlyDynamic: arg.flag('Only those that have shown their fallback') },
  ...READS_REACT,
  async run({ onlyDynamic }, context) {
    const all = (await ask(context, 'suspense')) ?? [];
    return { boundaries: all.filter(({ dynamic }) => dynamic || !onlyDynamic) };
  },
  render: ({ boundaries }, { onlyDynamic }) =>
    boundaries.map(renderBoundary).join('\n') || `(no ${onlyDynamic ? 'dynamic ' : ''}Suspense boundaries)`,
});

export const react = {
  reactTree: tree,
  reactInspect: inspect,
  reactRendersStart: startRenders,
  reactRendersStop: stopRenders,
  reactSuspense: suspense,
};
