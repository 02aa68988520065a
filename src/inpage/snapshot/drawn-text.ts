import { rectOf, styleOf } from '../dom.ts';

const MOST_STEPS_OUT = 3;

export const DRAWN_TEXT_NOTE = 'This terminal or editor draws its text on a canvas. Take a screenshot to read it.';

/** A terminal on a canvas takes its keys through an unseen text area beside it, and has no text of its own. */
export function drawsText(canvas: Element): boolean {
  let outer = canvas.parentElement;
  for (let step = 0; outer && step < MOST_STEPS_OUT; step++, outer = outer.parentElement) {
    const field = outer.querySelector('textarea');
    if (!field) continue;
    const { width, height } = rectOf(field);
    const isUnseen = field.checkVisibility() && (styleOf(field).opacity === '0' || Math.min(width, height) <= 2);
    // Of a stack of canvases, the last one speaks for all.
    return isUnseen && [...outer.querySelectorAll('canvas')].at(-1) === canvas && !outer.innerText.trim();
  }
  return false;
}
