import { count } from '../../../../base/text.ts';

const MOST_OF_A_KIND = 5;

/** What happened during a script. A loop repeats itself, so a line is told once, and of each kind only the last few. */
export class ScriptNotices {
  readonly #byKind = new Map<string, Map<string, number>>();

  add(kind: string, text: string): void {
    const times = this.#byKind.get(kind) ?? new Map<string, number>();
    this.#byKind.set(kind, times.set(text, (times.get(text) ?? 0) + 1));
  }

  get lines(): string[] {
    return [...this.#byKind].flatMap(([kind, times]) => {
      const all = [...times];
      const earlier = all.slice(0, -MOST_OF_A_KIND).reduce((sum, [, each]) => sum + each, 0);
      return [
        ...(earlier ? [`${count(earlier, `earlier ${kind} notice`)} left out`] : []),
        ...all.slice(-MOST_OF_A_KIND).map(([text, each]) => (each > 1 ? `${text} (${each} times)` : text)),
      ];
    });
  }
}
