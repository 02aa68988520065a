// Every match of a selector, as data.
import { squash } from './dom.ts';
import type { Agent } from './protocol.ts';
import { findAll, isOnShow } from './query.ts';
import { CellReader } from './records/cells.ts';
import { summarise } from './registry.ts';
import { CELL_ROLES, roleOf } from './roles.ts';
import { RowLabels } from './row-labels.ts';
import { checkedState, currentValue, isSecret } from './states.ts';
import { visibleText } from './text.ts';

const LONGEST_TEXT = 2000;

const isField = (element: Element) => element.matches('input:not([type=checkbox], [type=radio]), select, textarea');

export const matchAll: Agent['matchAll'] = (query, limit) => {
  const rows = new RowLabels();
  const reader = new CellReader();
  const recordTexts = new Map<Element, string>();
  const textOf = (record: Element) => {
    const cells = [...record.children].filter((child) => CELL_ROLES.has(roleOf(child)));
    const text =
      recordTexts.get(record) ?? (cells.length ? cells : [record]).map((cell) => reader.text(cell)).join(' | ');
    recordTexts.set(record, text);
    return text.slice(0, LONGEST_TEXT);
  };
  return findAll(query)
    .slice(0, limit)
    .map((element) => {
      const summary = summarise(element, rows);
      const record = rows.rowOf(element);
      return {
        ...summary,
        text: isSecret(element) ? '' : squash(visibleText(element)).slice(0, LONGEST_TEXT),
        visible: isOnShow(element),
        value:
          isField(element) && !isSecret(element) && !element.matches('[type=hidden]')
            ? currentValue(element, summary.role)
            : undefined,
        checked: checkedState(element, summary.role) ?? undefined,
        url: element instanceof HTMLAnchorElement ? element.href || undefined : undefined,
        record: record && textOf(record),
      };
    });
};
