import type { InspectionContextCapabilities, InspectionPageCapabilities } from '../../capabilities/inspection.ts';
import type { ContextParts, PageParts } from './index.ts';

export function inspectionOfPage(_: PageParts): InspectionPageCapabilities {
  return {};
}

export function inspectionOfContext(_: ContextParts): InspectionContextCapabilities {
  return {};
}
