// Fetches the PDF that this document shows, and hands it over in parts.
import type { PdfTool } from './protocol.ts';

export function create(): PdfTool {
  let file = new Blob();
  return {
    async fetch(mostBytes) {
      const response = await fetch(location.href, { cache: 'force-cache', credentials: 'include' }).catch(() => {});
      // A login page or an error may answer in its place.
      const isOther = /^text\/|json/.test(response?.headers.get('content-type') ?? '');
      if (!response?.ok || !response.body || isOther) return { outcome: 'refused' };
      const reader = response.body.getReader();
      const chunks: BlobPart[] = [];
      let size = 0;
      while (Math.max(size, Number(response.headers.get('content-length'))) <= mostBytes) {
        const { value } = await reader.read();
        if (!value) {
          file = new Blob(chunks);
          return { outcome: 'fetched', size };
        }
        chunks.push(value);
        size += value.length;
      }
      await reader.cancel();
      return { outcome: 'tooLarge' };
    },
    part: (from, to) =>
      new Promise((resolve, reject) => {
        const reader = new FileReader();
        reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ''));
        reader.onerror = () => reject(reader.error);
        reader.readAsDataURL(file.slice(from, to));
      }),
  };
}
