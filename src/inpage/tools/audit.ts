// Drives axe-core, which has been loaded into this world before this script.
import type { NodeAgent } from '../protocol.ts';
import type { AuditNode, AuditRule, AuditTool, AxeSelector } from './protocol.ts';

type Rule = Omit<AuditRule, 'nodeCount'>;

declare const axe: {
  version: string;
  getRules(): { tags: string[] }[];
  frameMessenger(messenger: { open(): void; post(): boolean }): void;
  runPartial(context: object, options: object): Promise<unknown>;
  finishRun(
    partials: unknown[],
    options: object,
  ): Promise<Record<'violations' | 'incomplete' | 'passes' | 'inapplicable', Rule[]>>;
  utils: {
    getFrameContexts(context: object, options: object): { frameSelector: AxeSelector; frameContext: object }[];
    shadowSelect(selector: AxeSelector): Element | null;
  };
};

const optionsFor = (tags: string[]) => ({
  // Preloading would fetch other origins' style sheets and media.
  preload: false,
  resultTypes: ['violations', 'incomplete'],
  runOnly: tags.length ? { type: 'tag', values: tags } : undefined,
});

/** Frameworks copy what is typed, passwords too, into the value attribute. */
const withoutValues = (html: string) =>
  html.replace(/<input(?:\s+[^\s=>]+(?:="[^"]*"?)?)*/g, (tag) =>
    /\stype="(button|submit|reset|checkbox|radio)"/.test(tag) ? tag : tag.replace(/(\svalue=")[^"]+/, '$1…'),
  );

export function create(agent: NodeAgent<Node>): AuditTool {
  // The daemon carries results between frames, so this copy neither sends messages nor answers the page's.
  axe.frameMessenger({ open() {}, post: () => false });
  const identify = (selector: AxeSelector) => {
    const element = axe.utils.shadowSelect(selector);
    return element && agent.identify(element);
  };
  return {
    knownTags: () => [...new Set(axe.getRules().flatMap(({ tags }) => tags))],
    async auditFrame({ root, context }, tags) {
      const scope = root === undefined ? (context ?? document) : agent.node(root);
      const frames = axe.utils.getFrameContexts(scope, optionsFor(tags)).map(({ frameSelector, frameContext }) => ({
        id: identify(frameSelector)?.id,
        selector: frameSelector,
        context: frameContext,
      }));
      return { frames, partial: await axe.runPartial(scope, optionsFor(tags)) };
    },
    async finish(partials, tags, mostNodes) {
      const { violations, incomplete, passes, inapplicable } = await axe.finishRun(partials, optionsFor(tags));
      const briefNode = ({ target, html, failureSummary }: AuditNode) => ({
        target,
        html: withoutValues(html),
        failureSummary,
      });
      const brief = ({ id, impact, help, helpUrl, tags: own, nodes }: Rule): AuditRule => ({
        id,
        impact,
        help,
        helpUrl,
        tags: own,
        nodeCount: nodes.length,
        nodes: nodes.slice(0, mostNodes).map(briefNode),
      });
      return {
        axeVersion: axe.version,
        counts: {
          violations: violations.length,
          incomplete: incomplete.length,
          passes: passes.length,
          inapplicable: inapplicable.length,
        },
        violations: violations.map(brief),
        incomplete: incomplete.map(brief),
      };
    },
    identify: (selectors) => selectors.map(identify),
  };
}
