// Runs the checks of inpage/tools/layout.ts in each frame and at each width, and puts their findings into words.
import { except, ReinsError } from '../../../base/errors.ts';
import { logFailure } from '../../../base/log.ts';
import { Operation } from '../../../base/operation.ts';
import { count, oneLine, quote, shorten } from '../../../base/text.ts';
import { briefUrl } from '../../../base/urls.ts';
import { need } from '../../../engines/capabilities.ts';
import type { ElementSummary } from '../../../inpage/protocol.ts';
import type { LayoutFinding, LayoutKind, LayoutTool } from '../../../inpage/tools/protocol.ts';
import type { Doc } from '../../../page/page.ts';
import { watched } from '../../../page/report/observe.ts';
import { settle } from '../../../page/report/settle.ts';
import { Traffic } from '../../../page/report/traffic.ts';
import { capture, refreshIdentities } from '../../../page/snapshot/capture.ts';
import { pageTool } from '../../../page/tools.ts';
import type { TabContext } from '../../../pipeline/command.ts';
import { checkMayChange } from '../../../pipeline/page-setup.ts';
import { startingViewport } from '../../../session/network/page-setup.ts';

const MOST_FRAMES = 20;
const FRAME_LIMIT_MS = 5000;
const RESTORING_LIMIT_MS = 5000;

const layoutTool = pageTool<LayoutTool>('layout', async () => (await import('inpage:tools/layout')).default);

export interface Finding {
  kind: LayoutKind;
  ref: string;
  /** Of what clips, overlaps or covers it. */
  otherRef?: string;
  /** As it was at the first of its widths. */
  text: string;
  widths: number[];
}

const WORDINGS: Record<LayoutKind, (finding: LayoutFinding, other: string | undefined, pageUrl: string) => string> = {
  overflow: ({ sizes = [] }) => `reaches ${sizes[0]} px past the window's edge`,
  clipped: ({ sizes = [], element, other }, name) =>
    `loses ${sizes[0]} px of its text ${other?.id === element.id ? 'to its own box' : name ? `to ${name}` : "past the window's edge"}`,
  overlap: (_, name) => `runs into ${name}`,
  covered: (_, name) => `is under ${name}`,
  tiny: ({ sizes = [] }) => `is ${sizes.join('×')} px`,
  image: ({ url = '' }, _, pageUrl) => `did not load ${briefUrl(url, pageUrl)}`,
};

class Survey {
  readonly findings = new Map<string, Finding>();
  readonly unchecked = new Set<string>();
  readonly #context: TabContext;
  #framesLeft = 0;

  constructor(context: TabContext) {
    this.#context = context;
  }

  async check(width: number): Promise<void> {
    const { op, page } = this.#context;
    this.#framesLeft = MOST_FRAMES;
    // Reading the page also finds its closed shadow roots.
    if (!(await capture(op, page)).entries.length) this.unchecked.add('the page shows nothing');
    await this.#checkDocument(page.scope, width);
  }

  async #checkDocument(doc: Doc, width: number): Promise<void> {
    const { op, page } = this.#context;
    const { findings, omitted, unchecked, frames } = await layoutTool(this.#context, doc, 'inspect');
    if (findings.length) await refreshIdentities(op, page, doc);
    for (const finding of findings) this.#add(doc, finding, width);
    if (omitted) this.unchecked.add(`${count(omitted, 'further finding')} at ${width} px`);
    if (unchecked) this.unchecked.add(`the last ${count(unchecked, 'control')} at ${width} px`);
    for (const id of frames) {
      const checking = async () => {
        const content = this.#framesLeft-- > 0 && (await page.contentOf(op, { doc, id }));
        return content && this.#checkDocument(content, width).then(() => true);
      };
      if (!(await op.within(FRAME_LIMIT_MS, checking().catch(except('document_gone', 'stale_ref', 'failed')))))
        this.unchecked.add(`a frame that did not answer, or came after the first ${MOST_FRAMES}`);
    }
  }

  #add(doc: Doc, finding: LayoutFinding, width: number): void {
    const { page } = this.#context;
    const { kind, element, other } = finding;
    const refOf = (summary: ElementSummary) => page.refFor({ doc, ...summary });
    const nameOf = (summary: ElementSummary) =>
      `${summary.role}${summary.name && ` ${quote(shorten(summary.name, 40))}`} [ref=${refOf(summary)}] <${oneLine(shorten(summary.tag, 60))}>`;
    const key = `${kind} ${refOf(element)}`;
    const known = this.findings.get(key) ?? {
      kind,
      ref: refOf(element),
      otherRef: other && refOf(other),
      text: `${nameOf(element)} ${WORDINGS[kind](finding, other && nameOf(other), page.url)}`,
      widths: [],
    };
    if (!known.widths.includes(width)) known.widths.push(width);
    this.findings.set(key, known);
  }
}

/** Gives what the page had not finished when it was given up on. */
async function resize({ op, page }: Pick<TabContext, 'op' | 'page'>, change: () => Promise<void>): Promise<string[]> {
  return watched(op, page, async () => {
    using traffic = new Traffic(page);
    await page.ask(op, change);
    await page.call(op, page.top, 'nextFrame');
    return (await settle(op, page, traffic, 'auto')).pending;
  });
}

export async function inspectLayout(context: TabContext, asked: number[], mostWidths: number) {
  const { op, page, session, tab } = context;
  if (asked.length > mostWidths) throw new ReinsError('usage', `--widths takes at most ${mostWidths} widths.`);
  const survey = new Survey(context);
  const { width, height, pixelRatio } = await page.call(op, page.top, 'viewport');
  const own = tab.setup.current.emulation.viewport ?? startingViewport(session);
  const widths = asked.length ? asked : [own?.width ?? width];
  if (asked.length) {
    checkMayChange(tab);
    const emulate = need(page.driver, 'emulation');
    const base = own ?? { height, deviceScaleFactor: pixelRatio, mobile: false };
    // Where the engine sizes the window itself, the size that it had is all there is to go back to.
    const before = own ?? (page.driver.capabilities.initScripts ? null : { ...base, width });
    try {
      for (const each of widths) {
        const pending = await resize(context, () => emulate({ viewport: { ...base, width: each } }));
        if (pending.length) survey.unchecked.add(`what was still under way at ${each} px: ${pending.join(', ')}`);
        await survey.check(each);
      }
    } finally {
      // The size goes back even if the command's own time has run out.
      using last = new Operation(RESTORING_LIMIT_MS);
      const restored = emulate({ viewport: before });
      await resize({ op: last, page }, () => restored)
        .then(() => restored)
        .catch(logFailure('restoring the viewport'));
    }
  } else await survey.check(widths[0] ?? width);
  return { url: page.url, widths, findings: [...survey.findings.values()], unchecked: [...survey.unchecked] };
}
