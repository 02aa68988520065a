// Sliders and spin buttons. They are stepped with the arrow keys, whose step is learnt by trying, after a drag or a
// press has brought a slider near.
import { ReinsError } from '../../base/errors.ts';
import type { Gauge } from '../../inpage/controls/protocol.ts';
import { describe } from '../describe.ts';
import { enterField, guarded, pressField } from '../input/enter.ts';
import { press, typeText } from '../input/keyboard.ts';
import { moveMouse } from '../input/mouse.ts';
import { click, pointOn } from '../input/pointer.ts';
import { inDoubt, PROVEN, rest } from '../input/proof.ts';
import { nothingDone, type PageCall, type Target, unlessInterrupted } from '../targets.ts';
import { fold } from './compare.ts';
import { type Handler, notTaken, partOf } from './kind.ts';

/** Beyond this, a drag is quicker. */
const FEW_STEPS = 30;
const MOST_STEPS = 400;
const MOST_DRAGS = 5;
/** That of the browser's own slider, whose middle stops short of the track's ends. */
const THUMB_PX = 16;
const ARROWS = [
  ['ArrowRight', 'ArrowLeft'],
  ['ArrowUp', 'ArrowDown'],
] as const;

const isSame = (a: number, b: number) => Math.abs(a - b) < 1e-9 * Math.max(1, Math.abs(b));

class Stepper {
  readonly #call: PageCall;
  readonly #target: Target;
  /** The keys that raise and lower it, and by how much. Null once no key has moved it. */
  #keys: { up: string; down: string; step: number } | null | undefined;

  constructor(call: PageCall, target: Target) {
    this.#call = call;
    this.#target = target;
  }

  async read(): Promise<Gauge> {
    const { doc, id } = this.#target;
    await rest(this.#call, doc, 'briefly');
    return this.#call.page.call(this.#call.op, doc, 'gauge', id);
  }

  async press(key: string, times = 1): Promise<Gauge> {
    const call = this.#call;
    const { doc, id } = this.#target;
    if ((await call.page.call(call.op, doc, 'focus', id)).outcome === 'ready') {
      await call.page.call(call.op, doc, 'guardKeys', [id]);
      await guarded(call, this.#target, async () => {
        for (let left = times; left > 0; left--) await press(call, key);
      });
    }
    return this.read();
  }

  async #learn(from: number, wanted: number): Promise<void> {
    this.#keys = null;
    for (const pair of ARROWS)
      for (const [key, other] of wanted > from ? [pair, pair.toReversed()] : [pair.toReversed(), pair]) {
        const moved = (await this.press(key as string)).value - from;
        if (!moved) continue;
        const [up, down] = (moved > 0 ? [key, other] : [other, key]) as [string, string];
        this.#keys = { up, down, step: Math.abs(moved) };
        return;
      }
  }

  /** Drags the thumb, and corrects by what each move is seen to do. */
  async #drag(wanted: number): Promise<void> {
    const call = this.#call;
    const follow = async (start: { x: number; y: number }) => {
      const point = { ...start };
      let now = await this.read();
      let perUnit = now.length / (now.max - now.min);
      for (let drags = 0; drags < MOST_DRAGS && !isSame(now.value, wanted); drags++) {
        const distance = (wanted - now.value) * perUnit;
        if (drags && Math.abs(distance) < 0.5) break;
        if (now.isVertical) point.y -= distance;
        else point.x += distance;
        await moveMouse(call, { ...point }, { steps: 2 });
        const before = now.value;
        now = await this.read();
        if (!drags && (now.value - before) * (wanted - before) < 0) perUnit = -perUnit;
      }
    };
    await click(call, this.#target, { purpose: 'enter', whileDown: follow });
  }

  async stepTo(wanted: number, mayDrag: boolean): Promise<void> {
    let now = await this.read();
    if (isSame(now.value, wanted)) return;
    if (this.#keys === undefined) await this.#learn(now.value, wanted);
    now = await this.read();
    const stepsLeft = () => Math.round(Math.abs(wanted - now.value) / (this.#keys?.step ?? 0));
    if (mayDrag && now.length && !isSame(now.value, wanted) && stepsLeft() > FEW_STEPS) {
      await this.#drag(wanted);
      now = await this.read();
    }
    while (this.#keys && stepsLeft() > 0 && stepsLeft() <= MOST_STEPS) {
      const distance = Math.abs(wanted - now.value);
      now = await this.press(wanted > now.value ? this.#keys.up : this.#keys.down, stepsLeft());
      if (Math.abs(wanted - now.value) >= distance) break;
    }
  }

  /** The value is right before the button comes up, since that is when many pages send it. */
  async pressTrack(wanted: number): Promise<void> {
    const { op, page } = this.#call;
    const { doc, id } = this.#target;
    const [{ min, max, isVertical }, { width, height }] = [await this.read(), await page.call(op, doc, 'box', id)];
    const along = THUMB_PX / 2 + ((wanted - min) / (max - min || 1)) * ((isVertical ? height : width) - THUMB_PX);
    const position = isVertical ? { x: width / 2, y: height - along } : { x: along, y: height / 2 };
    await click(this.#call, this.#target, { purpose: 'enter', position, whileDown: () => this.stepTo(wanted, false) });
  }

  async set(wanted: number): Promise<void> {
    const call = this.#call;
    const { doc, id } = this.#target;
    const { isNative, length, value } = await this.read();
    if (isSame(value, wanted)) return;
    if (isNative) await this.pressTrack(wanted);
    else if (!length && wanted >= 0 && Number.isInteger(wanted)) {
      // A spin button that is a segment of a date takes digits.
      await pressField(call, this.#target);
      if ((await call.page.call(call.op, doc, 'controls', id)).some(({ kind }) => kind === 'segments')) {
        await enterField(call, this.#target, 'keep');
        await guarded(call, this.#target, () => typeText(call, String(wanted)));
      }
    }
    await this.stepTo(wanted, !isNative);
    // No hand could reach each value of a very fine scale, but the browser's own slider takes one directly.
    const isOutOfReach = this.#keys && Math.abs(wanted - (await this.read()).value) / this.#keys.step > MOST_STEPS;
    if (isNative && isOutOfReach) await call.page.call(call.op, doc, 'setValue', id, String(wanted));
  }

  /** Steps from one end until the slider calls its value so. Gives that value. */
  async find(words: string): Promise<number | undefined> {
    let now = await this.press('Home');
    for (let steps = 0; fold(now.text) !== fold(words); steps++) {
      const before = now.value;
      now = await this.press('ArrowRight');
      if (now.value === before || steps > MOST_STEPS) return undefined;
    }
    return now.value;
  }
}

export const slider: Handler<'slider'> = {
  async set(call, { id }, entry) {
    const control = partOf(entry.target, id);
    const stepper = new Stepper(call, control);
    await pointOn(call, control, 'enter');
    const before = await stepper.read();
    const number = entry.text.trim() ? Number(entry.text) : Number.NaN;
    if (Number.isNaN(number) ? !before.text : number < before.min || number > before.max) {
      const range = before.max === Number.MAX_VALUE ? '' : ` from ${before.min} to ${before.max}`;
      throw new ReinsError('not_verified', `${describe(control)} takes a number${range}.${nothingDone(call)}`);
    }
    const wanted = Number.isNaN(number) ? await stepper.find(entry.text) : number;
    if (!Number.isNaN(number)) await stepper.set(number);
    return async () => {
      const held = await stepper.read().catch(unlessInterrupted);
      if (!held) return inDoubt('It went before it could be read back');
      if (wanted !== undefined && isSame(held.value, wanted)) return PROVEN;
      await stepper.set(before.value);
      const { value } = await stepper.read();
      const nearest =
        isSame(held.value, value) || wanted === undefined ? '' : `The nearest that it came was ${held.value}. `;
      throw notTaken(
        entry,
        `${nearest}It is at ${value}`,
        nearest ? undefined : 'Neither the arrow keys nor a drag led there.',
      );
    };
  },
};
