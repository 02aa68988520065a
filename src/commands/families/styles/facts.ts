import type { StyleFactsTool } from '../../../inpage/tools/protocol.ts';
import { pageTool } from '../../../page/tools.ts';

export const styleFacts = pageTool<StyleFactsTool>(
  'style-facts',
  async () => (await import('inpage:tools/style-facts')).default,
);
