import { groupBy } from '../../base/group-by.ts';

/** Pairs the items of two moments, by one rule after another. An item is in one pair at most. */
export class Pairing<Item> {
  readonly before: Item[];
  readonly after: Item[];
  /** For an item of `after`, the one that it was. */
  readonly former = new Map<Item, Item>();
  readonly #taken = new Set<Item>();

  constructor(before: Item[], after: Item[]) {
    this.before = before;
    this.after = after;
  }

  get unpairedBefore(): Item[] {
    return this.before.filter((item) => !this.#taken.has(item));
  }

  get unpairedAfter(): Item[] {
    return this.after.filter((item) => !this.former.has(item));
  }

  get isDone(): boolean {
    return this.former.size === Math.min(this.before.length, this.after.length);
  }

  pair(old: Item, now: Item): void {
    if (this.#taken.has(old) || this.former.has(now)) return;
    this.#taken.add(old);
    this.former.set(now, old);
  }

  /** Pairs two items that have a key which no other has, paired or not: a twin always leaves a doubt. */
  byUnique(keyOf: (item: Item) => unknown, accepts: (old: Item, now: Item) => unknown = () => true): void {
    if (this.isDone) return;
    const olds = groupBy(this.before, keyOf);
    for (const [key, [now, twin]] of groupBy(this.after, keyOf)) {
      const [old, oldTwin] = olds.get(key) ?? [];
      if (old && now && !twin && !oldTwin && accepts(old, now)) this.pair(old, now);
    }
  }

  /** The unpaired items that have the same key on both sides, such as the same element. */
  candidates(keyOf: (item: Item) => unknown): [old: Item, now: Item][] {
    const olds = new Map(this.unpairedBefore.map((item) => [keyOf(item), item]));
    return this.unpairedAfter.flatMap((now): [Item, Item][] => {
      const old = olds.get(keyOf(now));
      return old ? [[old, now]] : [];
    });
  }
}

/** What has left the page, to be known again if it comes back. The oldest is forgotten first. */
export class Departed<Item> {
  static readonly MOST = 20_000;
  readonly #items = new Map<string, Item>();

  keep(key: string, item: Item): void {
    this.#items.delete(key);
    this.#items.set(key, item);
    for (const oldest of this.#items.keys()) {
      if (this.#items.size <= Departed.MOST) break;
      this.#items.delete(oldest);
    }
  }

  take(key: string): Item | undefined {
    const item = this.#items.get(key);
    this.#items.delete(key);
    return item;
  }
}
