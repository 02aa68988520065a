// Takes a page through its login, a step at a time, and judges the outcome.

import { except, ReinsError } from '../../../base/errors.ts';
import { oneLine, shorten } from '../../../base/text.ts';
import { originOf } from '../../../base/urls.ts';
import { setControl } from '../../../page/controls/index.ts';
import { describe } from '../../../page/describe.ts';
import { press } from '../../../page/input/keyboard.ts';
import { click } from '../../../page/input/pointer.ts';
import { waitForLoadState } from '../../../page/navigation.ts';
import type { Notice } from '../../../page/notices.ts';
import { kindOf } from '../../../page/notices.ts';
import type { Doc } from '../../../page/page.ts';
import { findNews } from '../../../page/report/news.ts';
import { Shown } from '../../../page/report/shown.ts';
import type { Entry } from '../../../page/snapshot/capture.ts';
import { formatEntry } from '../../../page/snapshot/format.ts';
import { listing, matchesOf, patienceOf, unlessInterrupted } from '../../../page/targets.ts';
import type { TabContext } from '../../../pipeline/command.ts';
import { Redactor } from '../../../pipeline/redact.ts';
import { hasGained, type Kept, readKept } from './evidence.ts';
import { documentsOf, type Field, type Form, type FormSelectors, findForm, findSubmit } from './form.ts';

const FORM_WAIT_MS = 10_000;
/** The page has settled by then, so this is only for what settling cannot see. */
const GRACE_MS = 1000;
/** A page with more text than this that mentions a wrong password may well be the account's own. */
const SHORT_PAGE = 300;
const REFUSAL =
  /\b(wrong|invalid|incorrect|unknown|bad) (user|e-?mail|password|credential|login|code|account)|\b(is|was|are) (wrong|invalid|incorrect|locked)|(login|sign.in|authentication) failed|try again|n[o']t (match|find|recogni[sz]e)/i;
const WELCOME = /success|welcome|(signed|logged|signing|logging) (you )?in|redirect/i;

export interface Login extends FormSelectors {
  name: string;
  username: string;
  password: string;
  /** Where it may be filled in. */
  origins: string[];
  code?(): string;
}

type Step = keyof Form;

const STEP_NAMES: Record<Step, string> = { username: 'username', password: 'password', code: 'one-time code' };

/** What followed the last thing that was sent. */
interface Response {
  notices: readonly Notice[];
  isPending: boolean;
  /** The lines that are new or changed. On a new document, that is all of them. */
  lines: Entry[];
  isNewDocument: boolean;
}

const wordsOf = ({ name, value }: Entry) => [name, value].filter(Boolean).join(' ');

/** The words in a notice that came from the page or its server. */
function pageWordsOf(notice: Notice): string | undefined {
  if (notice.type === 'requestFailed') return notice.body;
  return 'dialog' in notice ? notice.dialog.message : 'message' in notice ? notice.message : undefined;
}

const isRefusal = (notice: Notice) =>
  notice.type === 'formInvalid' ||
  (notice.type === 'requestFailed' && notice.method === 'POST' && notice.status !== undefined);

export class LoginAttempt {
  readonly #context: TabContext;
  readonly #login: Login;
  /** Nothing is sent twice, since a second wrong try could lock the account. */
  readonly #sent = new Set<Step>();
  #response: Response = { notices: [], isPending: false, lines: [], isNewDocument: false };

  constructor(context: TabContext, login: Login) {
    this.#context = context;
    this.#login = login;
  }

  /** True once the form has gone and the site has let us in, and null where the page shows neither success nor refusal. */
  async run(): Promise<{ loggedIn: true | null; sent: Step[] }> {
    const { op, page } = this.#context;
    op.waitingFor = 'the login form';
    let form = await op.poll(() => this.#freshForm(), this.#patience());
    op.waitingFor = '';
    if (!form) throw this.#noForm();
    for (;;) {
      const before = { kept: await readKept(this.#context), url: page.url };
      const last = await this.#send(form);
      const { documentId } = last.field.doc.frame;
      const isWorking = this.#response.isPending;
      const needsMore = last.step === 'username';
      const outcome = await op.poll(
        async () => {
          if (page.dialog || page.ended) return 'unknown';
          const next = await this.#freshForm();
          if (next) return next;
          const shown = await this.#look();
          if (!shown) return undefined;
          const again = shown[last.step] ?? shown.password;
          await this.#throwIfRefused(last.step, again, again && again.doc.frame.documentId !== documentId, before.kept);
          return again || needsMore || !(await this.#showsEntry(before)) ? undefined : 'in';
        },
        isWorking || needsMore ? this.#patience() : GRACE_MS,
      );
      if (typeof outcome === 'object') form = outcome;
      else if (needsMore) throw this.#noForm();
      else return { loggedIn: outcome === 'in' || null, sent: [...this.#sent] };
    }
  }

  /** A form that has gone may have made way for a refusal, in any language. */
  async #showsEntry(before: { kept: Kept; url: string }): Promise<boolean> {
    const { lines } = this.#response;
    const pathOf = (url = '') => url.split(/[?#]/)[0];
    const isShort = lines.map(wordsOf).join('').length < SHORT_PAGE;
    if (isShort && lines.some(({ url }) => url && !url.includes('#') && pathOf(url) === pathOf(before.url)))
      return false;
    if (hasGained(before.kept, await readKept(this.#context))) return true;
    return !isShort && this.#context.page.url !== before.url && !lines.some(({ role }) => role === 'alert');
  }

  #patience(): number {
    return patienceOf({ ...this.#context, patienceMs: Math.max(this.#context.patienceMs, FORM_WAIT_MS) });
  }

  #strangeOrigin({ frame }: Doc): string | undefined {
    const origins = [this.#context.page.url, frame.url].map((url) => originOf(url) ?? shorten(url, 60));
    return origins.find((origin) => !this.#login.origins.includes(origin));
  }

  /** What the page asks for. Gives nothing while it is between documents. */
  async #look(): Promise<Form | undefined> {
    const context = this.#context;
    const look = async () => {
      await waitForLoadState(context.op, context.page, 'domcontentloaded');
      let best: Form = {};
      for (const doc of await documentsOf(context)) {
        if (doc.host && this.#strangeOrigin(doc)) continue;
        const form = await findForm(context, doc, this.#login);
        if (form.password || form.code) return form;
        if (!best.username) best = form;
      }
      return best;
    };
    return look().catch(except('document_gone', 'stale_ref'));
  }

  /** The form, if it asks for something that comes next. */
  async #freshForm(): Promise<Form | undefined> {
    const form = await this.#look();
    const sent = this.#sent;
    if (form?.password && !sent.has('password')) return form;
    if (form?.code && sent.size && !sent.has('code')) return { code: form.code };
    return form?.username && !sent.size ? { username: form.username } : undefined;
  }

  #noForm(): ReinsError {
    const { page } = this.#context;
    const stranger = this.#strangeOrigin(page.top);
    if (stranger) return this.#wrongOrigin(stranger);
    if (this.#sent.size)
      return new ReinsError('not_verified', 'The username was sent, but no password field followed.', {
        hint: 'See what the page wants with `reins snapshot -i`.',
      });
    return new ReinsError('not_found', `Found no login form at ${this.#masked(page.url)}. Nothing was filled in.`, {
      hint: 'The session may be logged in already. If not, name the fields with --username-selector and --password-selector.',
    });
  }

  #wrongOrigin(origin: string): ReinsError {
    const { name, origins } = this.#login;
    return new ReinsError(
      'denied',
      `The page is at ${oneLine(origin)}, and "${name}" is only for ${origins.join(', ')}. Nothing was filled in there.`,
      {
        hint: 'If that is where the site has its login, whoever saved it can add the origin with `auth save --origin`.',
      },
    );
  }

  #masked(text: string): string {
    return oneLine(shorten(Redactor.of(this.#context.session).mask(text), 300));
  }

  /**
   * Gives a check that the field still holds the text. Each call names the field's own document, so it fails if the
   * page has moved on since its origin was checked.
   */
  async #enter(step: Step, field: Field, text: string): Promise<() => Promise<void>> {
    const context = this.#context;
    const stranger = this.#strangeOrigin(field.doc);
    if (stranger) throw this.#wrongOrigin(stranger);
    this.#sent.add(step);
    const read = await setControl(context, { target: field, text, isSecret: step !== 'username', isInForm: false });
    const check = async () => {
      const { verified } = await read();
      if (verified || step === 'username') return;
      const message = `${describe(field)} did not keep the whole ${STEP_NAMES[step]}. It was not sent.`;
      throw new ReinsError('not_verified', message);
    };
    // A code may be sent, and its field emptied, as soon as it is whole.
    if (step !== 'code') await check();
    return check;
  }

  async #act(action: () => Promise<void>): Promise<void> {
    this.#response = await this.#context.act(action, {
      compares: true,
      async verify(_, { pending, effects }) {
        const { notices, before, after } = await effects();
        const isNewDocument = after !== undefined && after.documentId !== before?.documentId;
        const news = after && findNews(Shown.all(isNewDocument ? undefined : before), after);
        return {
          notices,
          isPending: pending.length > 0,
          lines: news ? [...news.added, ...news.changed] : [],
          isNewDocument,
        };
      },
    });
  }

  async #send(form: Form): Promise<{ step: Step; field: Field }> {
    const { name, username, password, code } = this.#login;
    const texts = { username: () => username, password: () => password, code };
    const entries = (['username', 'password', 'code'] as const).flatMap((step) => {
      const [field, text] = [form[step], texts[step]];
      return field && text ? [{ step, field, text }] : [];
    });
    const final = entries.at(-1);
    if (!final)
      throw new ReinsError('no_credentials', `The site asks for a one-time code, and "${name}" has no TOTP secret.`, {
        hint: 'The page is waiting: enter the code with `reins fill`. To automate it, save the login with --totp.',
      });
    let last: { step: Step; field: Field } = final;
    const isCodeAlone = final.step === 'code' && entries.length === 1;
    const checks: (() => Promise<void>)[] = [];
    const submit = async () => {
      // Entering one field may have made the page draw the others again, empty.
      for (const check of checks) await check();
      await this.#submit(last.field);
    };
    await this.#act(async () => {
      for (const { step, field, text } of entries) checks.push(await this.#enter(step, field, text()));
      // The password's field may have come since the form was read, and the form must not go without it.
      const late = final.step === 'username' ? (await this.#look())?.password : undefined;
      if (late) {
        last = { step: 'password', field: late };
        checks.push(await this.#enter('password', late, password));
      }
      if (!isCodeAlone) await submit();
    });
    if (isCodeAlone && (await this.#awaitsSubmit(last.field))) await this.#act(submit);
    return last;
  }

  /** Many pages send a code by themselves, as soon as it is complete. */
  async #awaitsSubmit({ doc, id }: Field): Promise<boolean> {
    const { op, page } = this.#context;
    const { notices, isPending } = this.#response;
    if (isPending || notices.some((notice) => /^(request|write)$/.test(kindOf(notice)))) return false;
    const state = await page.call(op, doc, 'state', id).catch(unlessInterrupted);
    return state?.visible === true && !this.#complaint();
  }

  async #submit(field: Field): Promise<void> {
    const context = this.#context;
    const [button, ...others] = await findSubmit(context, field, this.#login);
    if (button && others.length) {
      const listed = [button, ...others].map((each) => `- ${listing(context.page, each.doc, each)}`);
      throw new ReinsError(
        'ambiguous',
        'The form is filled in, but nothing tells which button signs in. None was pressed.',
        {
          hint: ['Click it, or name it with --submit-selector:', ...listed].join('\n'),
        },
      );
    }
    await (button ? click(context, button) : press(context, 'Enter'));
  }

  /** What in the response reads like a refusal. Once the site `hasKeptSomething`, an alert may as well be a welcome. */
  #complaint(hasKeptSomething = false): string | undefined {
    const { notices, lines, isPending, isNewDocument } = this.#response;
    const { word } = Redactor.of(this.#context.session);
    const line = lines.find((entry) => REFUSAL.test(wordsOf(entry)));
    const notice = notices.find((each) => REFUSAL.test(pageWordsOf(each) ?? '')) ?? notices.find(isRefusal);
    const isAlarming = (entry: Entry) => entry.role === 'alert' && wordsOf(entry) && !WELCOME.test(wordsOf(entry));
    const alert = isPending || isNewDocument || hasKeptSomething ? undefined : lines.find(isAlarming);
    if (line) return formatEntry(line, undefined);
    return notice ? word(notice).text : alert && formatEntry(alert, undefined);
  }

  /** `again` is the field, if the page still asks for what was sent. */
  async #throwIfRefused(
    step: Step,
    again: Field | undefined,
    isNewDocument: boolean | undefined,
    kept: Kept,
  ): Promise<void> {
    const context = this.#context;
    const { status = 0, error } = context.page.driver.navigation;
    const { lines, isNewDocument: hasNavigated } = this.#response;
    const isShortPage = hasNavigated && lines.map(wordsOf).join('').length < SHORT_PAGE;
    const complaint = again || isShortPage ? this.#complaint(hasGained(kept, await readKept(context))) : undefined;
    const isMarked = async ({ doc }: Field) =>
      (await matchesOf(context, 'input[aria-invalid=true]', doc).catch(unlessInterrupted))?.visibleCount;
    const reason =
      complaint ??
      error ??
      (status >= 400 && hasNavigated ? `the server answered with HTTP ${status}` : undefined) ??
      (again && step !== 'username' && isNewDocument ? 'the form came back' : undefined) ??
      (again && (await isMarked(again)) ? 'the form marks a field as invalid' : undefined);
    if (!reason) return;
    throw new ReinsError('not_verified', `The login failed after the ${STEP_NAMES[step]}: ${this.#masked(reason)}`, {
      data: { loggedIn: false, name: this.#login.name },
    });
  }
}
