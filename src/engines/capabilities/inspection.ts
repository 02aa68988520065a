export type InspectionPageCapabilities = Record<never, never>;

export type InspectionContextCapabilities = Record<never, never>;
