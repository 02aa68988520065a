// Notes the prompts that the browser shows for a page, since no snapshot holds them.
import { afterCall, apply, attempt, getterOf, intercept, plainValueOf, safeMap } from '../builtins.ts';

const { AbortController, AbortSignal, DOMException } = window;
const { abort } = AbortController.prototype;
const { then } = Promise.prototype;
const anyOf = AbortSignal.any;
const signalOf = getterOf(AbortController.prototype, 'signal');
const typeOf = getterOf(HTMLInputElement.prototype, 'type');

/** Each on a line of its own, as a `Prompt`. */
let asked = '';
const passkeyRequests = safeMap<AbortController, true>();

const note = (prompt: string) => () => {
  if (asked.length < 1000) asked += `${prompt}\n`;
};

/** The prompt for a passkey takes all of the tab's input, so the request gets a signal by which it can be declined. */
function followPasskeys(name: string): void {
  intercept(window.CredentialsContainer?.prototype, name, (args) => {
    const options = args[0];
    if (!plainValueOf(options, 'publicKey') || plainValueOf(options, 'mediation') === 'conditional') return undefined;
    const controller = new AbortController();
    const [own, given] = [signalOf(controller), plainValueOf(options, 'signal')];
    args[0] = { __proto__: options, signal: given ? apply(anyOf, AbortSignal, [[own, given]]) : own };
    return (request) => {
      const forget = () => passkeyRequests.delete(controller);
      passkeyRequests.set(controller, true);
      return apply(then, request, [
        (credential: unknown) => {
          forget();
          return credential;
        },
        (error: unknown) => {
          forget();
          throw error;
        },
      ]);
    };
  });
}

/** Ends them as a person's Cancel would. Gives how many there were. */
export function declinePasskeys(): number {
  const { size } = passkeyRequests;
  passkeyRequests.forEach((_, controller) => {
    attempt(() => apply(abort, controller, [new DOMException('The request was declined.', 'NotAllowedError')]));
  });
  passkeyRequests.clear();
  return size;
}

/** As a line of the hook's tasks. */
export const listPasskeys = () => (passkeyRequests.size ? 'passkey\n' : '');

export function takePrompts(): string {
  const all = asked + (passkeyRequests.size ? 'passkey' : '');
  asked = '';
  return all;
}

export function followPrompts(): void {
  const noteChooser = (_args: unknown, input: unknown) => typeOf(input) === 'file' && note('file')();
  afterCall(HTMLElement.prototype, 'click', noteChooser);
  afterCall(HTMLInputElement.prototype, 'showPicker', noteChooser);
  afterCall(window, 'showOpenFilePicker', note('file'));
  afterCall(window, 'showDirectoryPicker', note('folder'));
  afterCall(window, 'print', note('print'));
  afterCall(window.Geolocation?.prototype, 'getCurrentPosition', note('geolocation'));
  afterCall(window.Geolocation?.prototype, 'watchPosition', note('geolocation'));
  afterCall(window.MediaDevices?.prototype, 'getUserMedia', note('camera'));
  afterCall(window.MediaDevices?.prototype, 'getDisplayMedia', note('display-capture'));
  afterCall(window.Notification, 'requestPermission', note('notifications'));
  followPasskeys('get');
  followPasskeys('create');
}
