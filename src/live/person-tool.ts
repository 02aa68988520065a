import type { Operation } from '../base/operation.ts';
import type { FocusedField, PersonTool } from '../inpage/tools/protocol.ts';
import type { Doc, Page } from '../page/page.ts';
import { pageTool } from '../page/tools.ts';

export const personTool = pageTool<PersonTool>('person', async () => (await import('inpage:tools/person')).default);

export interface Focus {
  doc: Doc;
  field: FocusedField | undefined;
}

/** Follows the focus down through frames. */
export async function findFocus(call: { op: Operation; page: Page }, doc = call.page.top): Promise<Focus> {
  const { frame, field } = await personTool(call, doc, 'focus');
  const inner = frame === undefined ? undefined : await call.page.contentOf(call.op, { doc, id: frame });
  return inner ? findFocus(call, inner) : { doc, field };
}
