import type { Dialog } from '../driver.ts';

/** Reads the mark that the bridge adds to a dialog's text. One without it is never taken for a mere alert. */
export function readDialog(text: string): Dialog {
  const [, message, mark = ''] = /^(.*)\u2063([\ufe00-\ufe0f]+)$/su.exec(text) ?? [];
  const hex = [...mark].map((selector) => (selector.charCodeAt(0) & 15).toString(16)).join('');
  const [, type, defaultPrompt = ''] = /^(alert|confirm|prompt) (.*)$/s.exec(Buffer.from(hex, 'hex').toString()) ?? [];
  return { type: (type as Dialog['type'] | undefined) ?? 'confirm', message: message ?? text, defaultPrompt };
}
