export type StoragePageCapabilities = Record<never, never>;

export type StorageContextCapabilities = Record<never, never>;
