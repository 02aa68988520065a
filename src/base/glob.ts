/**
 * Whether a whole text fits a pattern whose stars match anything. Each literal part takes its earliest place, which
 * never has to be undone, so the text is gone through once. A regular expression would try every combination.
 */
export function globMatcher(pattern: string): (text: string) => boolean {
  const [first = '', ...middle] = pattern.split(/\*+/);
  const last = middle.pop();
  if (last === undefined) return (text) => text === first;
  return (text) => {
    if (!text.startsWith(first) || !text.endsWith(last)) return false;
    let from = first.length;
    for (const part of middle) {
      const at = text.indexOf(part, from);
      if (at < 0) return false;
      from = at + part.length;
    }
    return from <= text.length - last.length;
  };
}
