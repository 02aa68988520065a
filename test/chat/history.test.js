import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tokensIn, trimmed } from '../../src/chat/history.ts';

test('trimming fits the budget, and keeps the instruction, the last step and each call with its result', () => {
  const messagesOf = ([isInstruction, size], id) => {
    if (isInstruction) return [{ role: 'user', content: `task ${id}` }];
    const call = { toolCallId: `c${id}`, toolName: 'snapshot' };
    return [
      { role: 'assistant', content: [{ type: 'tool-call', ...call, input: {} }] },
      { role: 'tool', content: [{ type: 'tool-result', ...call, output: { type: 'text', value: 'x'.repeat(size) } }] },
    ];
  };
  const idsOf = (messages, role) => messages.flatMap((each) => (each.role === role ? each.content[0].toolCallId : []));
  const property = fc.property(fc.array(fc.tuple(fc.boolean(), fc.nat(1300)), { size: 'large' }), (steps) => {
    const all = [[true], ...steps].flatMap(messagesOf);
    const kept = trimmed(all, 1000);
    expect(tokensIn(kept)).toBeLessThanOrEqual(1000);
    expect(kept).toContain(all.findLast(({ role }) => role === 'user'));
    expect(kept.at(-1)).toBe(all.at(-1));
    expect(idsOf(kept, 'tool')).toEqual(idsOf(kept, 'assistant'));
  });
  fc.assert(property);
});
