export type HostPageCapabilities = Record<never, never>;

export type HostContextCapabilities = Record<never, never>;
