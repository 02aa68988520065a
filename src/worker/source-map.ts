// Looks positions up in a source map.
import { AnyMap, isIgnored, originalPositionFor } from '@jridgewell/trace-mapping';

/** Lines and columns count from 1. */
interface Position {
  line: number;
  column: number;
}

export interface MappedPosition extends Position {
  /** As the map names it, completed by the map's own address. */
  source: string;
  /** The map says that it is not the app's own code. */
  isIgnored: boolean;
}

function textOf(map: string): string {
  if (!map.startsWith('data:')) return map;
  const comma = map.indexOf(',');
  const data = map.slice(comma + 1);
  return map.slice(0, comma).endsWith(';base64') ? Buffer.from(data, 'base64').toString() : decodeURIComponent(data);
}

/** `map` is its text or a data: URL. A position that the map leaves out gives undefined, and so do all in a bad map. */
export function mapPositions(map: string, base: string, positions: Position[]): (MappedPosition | undefined)[] {
  try {
    // A server may begin a map with a line that keeps other sites from running it.
    const traced = new AnyMap(JSON.parse(textOf(map).replace(/^\)\]\}.*/, '')), base);
    return positions.map((position) => {
      if (position.line < 1 || position.column < 1) return undefined;
      const { source, line, column } = originalPositionFor(traced, { ...position, column: position.column - 1 });
      if (!source || line === null || line < 1) return undefined;
      return { source, line, column: column + 1, isIgnored: isIgnored(traced, source) };
    });
  } catch {
    return positions.map(() => undefined);
  }
}
