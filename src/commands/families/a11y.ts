import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { arg, COMMAS } from '../../base/argument.ts';
import { except, ReinsError } from '../../base/errors.ts';
import { count, nearest, oneLine, quote, shorten } from '../../base/text.ts';
import type { AuditNode, AuditRule, AuditTool, AxeSelector } from '../../inpage/tools/protocol.ts';
import type { Doc } from '../../page/page.ts';
import { resolve } from '../../page/targets.ts';
import { pageTool } from '../../page/tools.ts';
import { ACTS_ON_TAB, command, type TabContext } from '../../pipeline/command.ts';
import { openOrUseCurrent } from '../shared/navigate.ts';

const AUDIT_LIMIT_MS = 90_000;
/** A frame that is busy must not hold up the page's audit. */
const FRAME_LIMIT_MS = 20_000;
const MOST_FRAMES = 50;
const NODES_KEPT = 200;
const NODES_PRINTED = 10;
const IMPACTS = ['critical', 'serious', 'moderate', 'minor'];

const auditTool = pageTool<AuditTool>('audit', async () => {
  const axe = await readFile(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
  // An element with one of these ids would pass for a module system.
  return `((module, define) => { ${axe}\n})(); ${(await import('inpage:tools/audit')).default}`;
});

type Finding = Omit<AuditRule, 'nodes'> & { nodes: (AuditNode & { ref?: string })[] };

const pathText = (target: AxeSelector[]) => target.map((step) => [step].flat().join(' >>> ')).join(' → ');

async function checkTags(context: TabContext, doc: Doc, tags: string[]): Promise<void> {
  const known = tags.length ? await auditTool(context, doc, 'knownTags') : [];
  const unknown = tags.find((tag) => !known.includes(tag));
  if (unknown === undefined) return;
  const [guess] = nearest(unknown, known);
  throw new ReinsError('usage', `No rule has the tag ${quote(unknown)}.`, {
    hint: guess ? `Did you mean ${guess}?` : 'Common tags are wcag2a, wcag2aa, wcag21aa, wcag22aa and best-practice.',
  });
}

/** Audits each document by itself, so that no result passes through a page's messages. */
async function auditFrames(context: TabContext, top: Doc, root: number | undefined, tags: string[]) {
  const { op, page } = context;
  let framesLeft = MOST_FRAMES;

  async function audit(doc: Doc, path: AxeSelector[], scope: { root?: number; context?: object }): Promise<unknown[]> {
    const { partial, frames } = await auditTool(context, doc, 'auditFrame', scope, tags);
    const inner = frames.map(async ({ id, selector, context: frameScope }) => {
      const attempt = async () => {
        const content = id !== undefined && framesLeft-- > 0 && (await page.contentOf(op, { doc, id }));
        return content ? audit(content, [...path, selector], { context: frameScope }) : undefined;
      };
      const partials = await op.within(FRAME_LIMIT_MS, attempt().catch(except('document_gone', 'stale_ref', 'failed')));
      if (!partials) context.warn(`The frame ${oneLine(pathText([...path, selector]))} was not audited.`);
      return partials ?? [null];
    });
    return [partial, ...(await Promise.all(inner)).flat()];
  }

  return audit(top, [], { root });
}

/** Follows each node's selectors from `doc` down through its frames, `depth` of which lie behind. */
async function addRefs(context: TabContext, doc: Doc, nodes: Finding['nodes'], depth = 0): Promise<void> {
  const { op, page } = context;
  const selectors = nodes.flatMap(({ target }) => target.slice(depth, depth + 1));
  const elements = await auditTool(context, doc, 'identify', selectors);
  const inFrames = new Map<number, Finding['nodes']>();
  for (const [at, node] of nodes.entries()) {
    const element = elements[at];
    if (!element) continue;
    if (node.target.length === depth + 1) node.ref = page.refFor({ doc, ...element });
    else inFrames.set(element.id, [...(inFrames.get(element.id) ?? []), node]);
  }
  for (const [id, inside] of inFrames) {
    await page
      .contentOf(op, { doc, id })
      .then((content) => content && addRefs(context, content, inside, depth + 1))
      .catch(except('document_gone', 'stale_ref'));
  }
}

function renderFinding({ id, impact, help, helpUrl, nodeCount, nodes }: Finding): string[] {
  const more = nodeCount - NODES_PRINTED;
  return [
    `[${impact}] ${id}: ${help}`,
    `  ${helpUrl}`,
    ...nodes
      .slice(0, NODES_PRINTED)
      .map(({ target, ref }) => `  - ${oneLine(shorten(pathText(target), 200))}${ref ? ` [ref=${ref}]` : ''}`),
    ...(more > 0 ? [`  … ${count(more, 'more element')}; --json lists up to ${NODES_KEPT}`] : []),
  ];
}

const audit = command({
  words: 'a11y',
  summary: 'Audit the page and its frames for accessibility, with axe-core',
  examples: ['a11y', 'a11y example.com --tags wcag2a,wcag2aa', 'a11y --selector "#main"'],
  args: { url: arg.url('Open this page first').optional() },
  flags: {
    tags: arg.text('Only rules with one of these axe tags').many(COMMAS).optional(),
    selector: arg.selector('Only this element').optional().short('s'),
  },
  ...ACTS_ON_TAB,
  starts: true,
  policy: { of: ({ url }) => (url ? ['navigate', 'snapshot'] : ['snapshot']), all: ['navigate', 'snapshot'] },
  profiles: ['debug'],
  needs: ['agentScript'],
  deadlineMs: (_, { timeout }) => Math.max(timeout, AUDIT_LIMIT_MS),
  async run({ url, tags = [], selector }, context) {
    const { op, page } = context;
    await openOrUseCurrent(context, url);
    const root = selector === undefined ? undefined : await resolve(context, selector, 'read');
    const top = root?.doc ?? page.scope;
    await checkTags(context, top, tags);
    op.waitingFor = 'the audit';
    const partials = await auditFrames(context, top, root?.id, tags);
    const result = await auditTool(context, top, 'finish', partials, tags, NODES_KEPT);
    const rank = ({ impact }: Finding) => IMPACTS.indexOf(impact ?? 'minor');
    const violations: Finding[] = result.violations.toSorted((a, b) => rank(a) - rank(b));
    const incomplete: Finding[] = result.incomplete;
    const nodes = [...violations, ...incomplete].flatMap((finding) => finding.nodes);
    await addRefs(context, top, nodes);
    return { url: page.url, ...result, violations, incomplete };
  },
  render: ({ counts, violations, incomplete, axeVersion }) =>
    [
      `${count(counts.violations, 'rule')} violated, ${counts.passes} passed (axe-core ${axeVersion})`,
      ...violations.flatMap(renderFinding),
      ...(incomplete.length ? [`To check by eye: ${incomplete.map(({ id }) => id).join(', ')}`] : []),
    ].join('\n'),
});

export const a11y = { a11y: audit };
