// The rules that match an element and its ancestors, which only the browser's inspector knows with their places.
import type { Protocol } from 'devtools-protocol';
import { ignore } from '../../../base/errors.ts';
import type { ElementId } from '../../../inpage/protocol.ts';
import type { Declaration, StyleRule, StyleSheet } from '../../capabilities.ts';
import type { FrameInfo } from '../../driver.ts';
import type { CdpSession } from '../connection.ts';
import type { Worlds } from '../worlds.ts';

type Sheets = Map<string, StyleSheet>;

const plainValue = ({ value }: Protocol.CSS.CSSProperty) => value.replace(/\s*!\s*important\s*$/i, '');

const positionOf = (range: Protocol.CSS.SourceRange | undefined) =>
  range && { line: range.startLine + 1, column: range.startColumn + 1 };

/** A style that has a text lists what was written, and then again what the browser made of it, without a range. */
function declarationsOf({ cssProperties, shorthandEntries }: Protocol.CSS.CSSStyle, sheet: StyleSheet | undefined) {
  const written = cssProperties.filter(({ range }) => range);
  const listed = written.length ? written.filter(({ disabled }) => !disabled) : cssProperties;
  return listed.map((property): Declaration => {
    const { name, important = false, parsedOk = true, longhandProperties = [], range } = property;
    return {
      name: name.startsWith('--') ? name : name.toLowerCase(),
      // A part of a shorthand that holds a variable has no value of its own.
      value: plainValue(property) || (shorthandEntries.find((entry) => name.startsWith(entry.name))?.value ?? ''),
      isImportant: important,
      isValid: parsedOk,
      longhands: longhandProperties.map((longhand) => longhand.name),
      position: sheet && positionOf(range),
    };
  });
}

function ruleOf({ rule, matchingSelectors }: Protocol.CSS.RuleMatch, sheets: Sheets): StyleRule {
  const { style, selectorList, nestingSelectors = [], media = [], containerQueries = [], layers = [] } = rule;
  const sheet = sheets.get(rule.styleSheetId ?? '');
  const own = matchingSelectors.map((at) => selectorList.selectors[at]?.text).join(', ');
  return {
    origin: rule.origin === 'user-agent' ? 'browser' : 'sheet',
    selector: nestingSelectors.reduce((inner, outer) => (inner ? `${outer} { ${inner} }` : outer), own),
    conditions: [
      ...media.map(({ text }) => `@media ${text}`),
      ...containerQueries.map(({ text }) => `@container ${text}`),
    ],
    layer: layers.length ? layers.map(({ text }) => text).join('.') : undefined,
    sheet,
    position: positionOf(selectorList.selectors[0]?.range),
    declarations: declarationsOf(style, sheet),
  };
}

function rulesOf(
  { attributesStyle, matchedCSSRules = [], inlineStyle }: Partial<Protocol.CSS.GetMatchedStylesForNodeResponse>,
  sheets: Sheets,
): StyleRule[] {
  const own = (origin: StyleRule['origin'], style: Protocol.CSS.CSSStyle | undefined) =>
    style ? [{ origin, selector: '', conditions: [], declarations: declarationsOf(style, undefined) }] : [];
  const matched = matchedCSSRules.map((match) => ruleOf(match, sheets));
  return [
    ...matched.filter(({ origin }) => origin === 'browser'),
    ...own('attribute', attributesStyle),
    ...matched.filter(({ origin }) => origin !== 'browser'),
    ...own('inline', inlineStyle),
  ];
}

async function sheetOf(session: CdpSession, header: Protocol.CSS.CSSStyleSheetHeader): Promise<StyleSheet> {
  const { styleSheetId, sourceURL, sourceMapURL, isInline, hasSourceURL, startLine, startColumn, ownerNode } = header;
  const isFile = Boolean(sourceURL) && !header.isConstructed && (hasSourceURL || isInline || !header.isMutable);
  const owner = ownerNode && (await session.send('DOM.describeNode', { backendNodeId: ownerNode }).catch(ignore));
  const attributes = owner ? (owner.node.attributes ?? []) : [];
  const at = attributes.indexOf('data-vite-dev-id');
  const devFile = at < 0 ? undefined : attributes[at + 1];
  const isLinked = owner ? owner.node.localName === 'link' : !header.isConstructed;
  return {
    url: isFile || (isLinked && sourceURL) ? sourceURL : undefined,
    mapUrl: sourceMapURL || undefined,
    offset: hasSourceURL ? { line: 0, column: 0 } : { line: startLine, column: startColumn },
    devFile: devFile
      ? { path: devFile, text: (await session.send('CSS.getStyleSheetText', { styleSheetId })).text }
      : undefined,
  };
}

export function styleRulesOf(worlds: Worlds, frame: FrameInfo, element: ElementId): Promise<StyleRule[][]> {
  return worlds.withElement(frame, element, async (session, objectId) => {
    const headers = new Map<string, Protocol.CSS.CSSStyleSheetHeader>();
    using _listening = session.on('CSS.styleSheetAdded', ({ header }) => headers.set(header.styleSheetId, header));
    try {
      await Promise.all([session.send('DOM.getDocument', { depth: 0 }), session.send('CSS.enable')]);
      const { nodeId } = await session.send('DOM.requestNode', { objectId });
      const matched = await session.send('CSS.getMatchedStylesForNode', { nodeId });
      const levels = [matched, ...(matched.inherited ?? [])];
      const used = new Set(levels.flatMap((level) => level.matchedCSSRules ?? []).map(({ rule }) => rule.styleSheetId));
      const described = [...headers]
        .filter(([id]) => used.has(id))
        .map(async ([id, header]) => [id, await sheetOf(session, header)] as const);
      const sheets = new Map(await Promise.all(described));
      return levels.map((level) => rulesOf(level, sheets));
    } finally {
      // While they are on, the browser reports every change of the page.
      for (const method of ['CSS.disable', 'DOM.disable'] as const) session.send(method).catch(ignore);
    }
  });
}
