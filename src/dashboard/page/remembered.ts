// What outlasts a reload, in this browser tab alone.
import { useState } from 'preact/hooks';

export function recall<T>(key: string): T | undefined {
  return JSON.parse(sessionStorage.getItem(key) ?? 'null') ?? undefined;
}

export function remember(key: string, value: unknown): void {
  try {
    sessionStorage.setItem(key, JSON.stringify(value ?? null));
  } catch {
    // The storage is full. An older value would come back as if it were the latest.
    sessionStorage.removeItem(key);
  }
}

export function useRemembered<T>(key: string, first: T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => recall<T>(key) ?? first);
  const set = (next: T) => {
    remember(key, next);
    setValue(next);
  };
  return [value, set];
}
