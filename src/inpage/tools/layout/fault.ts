import type { LayoutFinding } from '../protocol.ts';

/** A finding, while it still holds its elements themselves. */
export type Fault = Omit<LayoutFinding, 'element' | 'other'> & { element: Element; other?: Element };
