// Fetches a text with the document's own cookies and limits, and hands it over a piece at a time.
import type { FetchTextTool } from './protocol.ts';

const PIECE_LENGTH = 1 << 20;

export function create(): FetchTextTool {
  const texts = new Map<number, string>();
  let lastId = 0;
  return {
    async start(url, mostBytes, limitMs) {
      const request = new AbortController();
      const timer = setTimeout(() => request.abort(), limitMs);
      try {
        const response = await fetch(url, { signal: request.signal, cache: 'no-store' });
        if (!response.ok || !response.body) return null;
        const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
        let [text, bytes] = ['', 0];
        for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
          bytes += piece.value.length;
          if (bytes > mostBytes) return null;
          text += decoder.decode(piece.value, { stream: true });
        }
        texts.set(++lastId, text);
        return { id: lastId, bytes };
      } catch {
        return null;
      } finally {
        clearTimeout(timer);
        request.abort();
      }
    },
    next(id) {
      const text = texts.get(id) ?? '';
      if (text.length > PIECE_LENGTH) texts.set(id, text.slice(PIECE_LENGTH));
      else texts.delete(id);
      return { piece: text.slice(0, PIECE_LENGTH), isLast: !texts.has(id) };
    },
  };
}
