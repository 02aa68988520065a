// What a client of the stream may send. Input has the field names and values of the DevTools protocol.
import * as z from 'zod';

const point = { x: z.number(), y: z.number() };
const modifiers = z.int().min(0).max(15).default(0);
const PACING = {
  maxFps: z
    .number()
    .min(0)
    .transform((fps) => fps && Math.min(Math.max(fps, 1), 120))
    .optional(),
  pacing: z.enum(['push', 'ack']).optional(),
};

const MESSAGE = z.discriminatedUnion('type', [
  z.object({ type: z.literal('config'), ...PACING }),
  z.object({ type: z.literal('ack'), seq: z.number() }),
  z.object({
    type: z.literal('input_mouse'),
    eventType: z.enum(['mousePressed', 'mouseReleased', 'mouseMoved', 'mouseWheel']),
    ...point,
    button: z.enum(['none', 'left', 'middle', 'right']).default('none'),
    clickCount: z.int().min(0).optional(),
    deltaX: z.number().default(0),
    deltaY: z.number().default(0),
    modifiers,
  }),
  z.object({
    type: z.literal('input_keyboard'),
    eventType: z.enum(['keyDown', 'rawKeyDown', 'keyUp', 'char']),
    key: z.string().default(''),
    code: z.string().optional(),
    text: z.string().optional(),
    windowsVirtualKeyCode: z.int().optional(),
    modifiers,
  }),
  z.object({
    type: z.literal('input_touch'),
    eventType: z.enum(['touchStart', 'touchMove', 'touchEnd', 'touchCancel']),
    touchPoints: z
      .array(z.object({ ...point, id: z.number().optional() }))
      .max(16)
      .default([]),
    modifiers,
  }),
  // `lastCopy` names the latest copy from the page that has reached the person's clipboard.
  z.object({ type: z.literal('input_paste'), text: z.string(), lastCopy: z.number().default(0) }),
  z.object({ type: z.literal('input_choice'), index: z.int().min(0) }),
]);

type ClientMessage = z.infer<typeof MESSAGE>;
export type InputMessage = Exclude<ClientMessage, { type: 'config' | 'ack' }>;
/** What goes to the browser as it is. */
export type RawInput = Exclude<InputMessage, { type: 'input_paste' | 'input_choice' }>;

/** The reason names a field but never its value, which may be a keystroke. */
export function checkMessage(given: unknown): ClientMessage | { type: 'invalid'; reason: string } {
  const { data, error } = MESSAGE.safeParse(given);
  const [issue] = error?.issues ?? [];
  return (
    data ?? { type: 'invalid', reason: `Invalid message, at ${issue?.path.join('.') || 'its top'}: ${issue?.message}` }
  );
}

export function readMessage(text: string): ReturnType<typeof checkMessage> {
  try {
    return checkMessage(JSON.parse(text));
  } catch {
    return { type: 'invalid', reason: 'Invalid message: expected JSON' };
  }
}
