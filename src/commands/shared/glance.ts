import { oneLine, shorten } from '../../base/text.ts';
import { mayShowPage } from '../../pipeline/checks/policy.ts';
import { type BaseContext, commandNamed } from '../../pipeline/command.ts';
import { execute } from '../../pipeline/execute.ts';
import { isRecord } from '../../store/reading.ts';

const PAGE_TOKENS = 600;

/** A short view of the page, for a failure that came after steps which the caller has not seen. */
export async function glanceAtPage(context: BaseContext, place: BaseContext['options'] = {}) {
  if (!mayShowPage(context)) return undefined;
  const { op, runtime, caller, options, warn } = context;
  const input = { dense: true, maxTokens: PAGE_TOKENS };
  const call = { command: commandNamed(runtime, 'snapshot'), input, options: { ...options, ...place } };
  const { data, text, news } = await execute(runtime, call, { ...caller, signal: op.signal });
  for (const notice of news) warn(notice.text);
  return isRecord(data) ? `The page, ${oneLine(shorten(String(data.origin), 200))}, shows:\n${text}` : undefined;
}
