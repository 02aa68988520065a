// Finds the parts of a login form.

import type { Doc } from '../../../page/page.ts';
import { matchesOf, type PageCall, type Selector, type Target } from '../../../page/targets.ts';

export interface FormSelectors {
  usernameSelector?: string;
  passwordSelector?: string;
  otpSelector?: string;
  submitSelector?: string;
  /** Where the login is known to be. */
  url?: string;
}

export interface Field extends Target {
  /** The CSS that found it. Absent where the user gave a selector, which may be of another kind. */
  css?: string;
}

/** What one document asks for just now. */
export interface Form {
  username?: Field;
  password?: Field;
  code?: Field;
}

// Two-step forms keep a decoy for password managers, out of the keyboard's reach.
const USABLE = ':not(:disabled, [aria-hidden=true], [aria-hidden=true] *, [tabindex="-1"])';
const TEXT = `input:is(:not([type]), [type=text], [type=email], [type=tel], [type=number])${USABLE}:not([readonly])`;
const namedLike = (...words: string[]) =>
  `:is(${words.flatMap((word) => [`[name*="${word}" i]`, `[id*="${word}" i]`]).join()})`;

const CODE_LIKE = `:is([autocomplete~=one-time-code], ${namedLike('otp', '2fa', 'mfa', 'twofactor', 'two_factor', 'two-factor')})`;
const PASSWORDS = [
  `input[type=password][autocomplete~=current-password]${USABLE}`,
  `input[type=password]${USABLE}:not([autocomplete~=new-password], ${CODE_LIKE})`,
];
/** Some login forms claim this to keep autofill away. A form for a new password has two. */
const NEW_PASSWORD = `input[type=password][autocomplete~=new-password]${USABLE}`;
const DECLARED_USERNAME = `${TEXT}[autocomplete~=username]`;
const LIKELY_USERNAME = `${TEXT}:is([type=email], [autocomplete~=email], ${namedLike('user', 'login', 'mail', 'account', 'identifier')}):not(${CODE_LIKE})`;
const CODES = [`:is(${TEXT}, input[type=password]${USABLE})${CODE_LIKE}`];
/** These could as well be a postcode or a coupon, so they count only on a page that has little else, or speaks of a code. */
const MAYBE_CODE = `${TEXT}:is([maxlength="1"], [inputmode=numeric], ${namedLike('code', 'token')})`;
const SHAPED_AS_CODE = `${TEXT}:is([maxlength="1"], [inputmode=numeric]:is([maxlength="6"], [maxlength="8"]))`;
const CODE_WORDS = ['authenticator', 'two-factor', 'two-step', '2fa', 'one-time', 'verification code', 'digit code'];

/** Structure comes first. These words only settle what it leaves open. */
const LOGIN_WORDS = /\b(sign in|log ?in|log on|continue|next|verify|submit)\b/i;
const OTHER_WAY =
  /\b(with|using|via|google|apple|passkey|sso|forgot|reset|sign up|register|create|show|resend|cancel)\b/i;
/** A page that is nothing but a step of a login has little text. */
const SHORT_PAGE = 600;

async function visible(call: PageCall, doc: Doc, selector: Selector): Promise<Target[]> {
  const { first, visibleCount } = await matchesOf(call, selector, doc);
  return visibleCount ? first.map((element) => ({ doc, ...element })) : [];
}

/** The candidate closest to `anchor`, where those on the wrong side of it count as further away. */
async function nearest<T extends Target>({ op, page }: PageCall, candidates: T[], anchor: Target, side: -1 | 1) {
  if (candidates.length < 2) return candidates[0];
  const boxOf = ({ doc, id }: Target) => page.call(op, doc, 'box', id);
  const from = await boxOf(anchor);
  const measured = await Promise.all(
    candidates.map(async (candidate) => {
      const { x, y } = await boxOf(candidate);
      const isWrongSide = side * (y - from.y) < -from.height / 2;
      return { candidate, distance: Math.hypot(x - from.x, y - from.y) + (isWrongSide ? 1e4 : 0) };
    }),
  );
  return measured.sort((a, b) => a.distance - b.distance)[0]?.candidate;
}

/** The matches of the user's selector, or else of the first of `guesses` that has some. */
async function fieldsBy(call: PageCall, doc: Doc, chosen: string | undefined, guesses: string[]): Promise<Field[]> {
  if (chosen) return visible(call, doc, chosen);
  for (const css of guesses) {
    const found = await visible(call, doc, css);
    if (found.length) return found.map((target) => ({ ...target, css }));
  }
  return [];
}

/** `:has` cannot hold a selector that reaches outside the form. */
const formAround = ({ css }: Field) => (css ? `form:has(${css.replace(/^form:has\(.*?\) (?=input)/, '')})` : 'form');

const isLoginWord = ({ name }: Target) => LOGIN_WORDS.test(name) && !OTHER_WAY.test(name);

/** The buttons that may send `field`'s form. With none, Enter is the way; with several, nothing tells which it is. */
export async function findSubmit(call: PageCall, field: Field, { submitSelector }: FormSelectors): Promise<Target[]> {
  const { doc } = field;
  const [chosen] = submitSelector ? await visible(call, doc, submitSelector) : [];
  if (chosen) return [chosen];
  const { buttons, areSubmitButtons } = await call.page.call(call.op, doc, 'submittersOf', field.id);
  const all = buttons.map((button) => ({ doc, ...button }));
  const plain = all.filter(({ name }) => !OTHER_WAY.test(name));
  const [named] = plain.filter(isLoginWord);
  if (named) return [named];
  return areSubmitButtons ? (plain.length ? plain : all) : plain.length === 1 ? plain : [];
}

async function isShortPage(call: PageCall, doc: Doc): Promise<boolean> {
  const [body] = await visible(call, doc, 'body');
  return body !== undefined && (await call.page.call(call.op, doc, 'text', body.id)).length < SHORT_PAGE;
}

async function findUsername(call: PageCall, doc: Doc, selectors: FormSelectors, password: Field | undefined) {
  const { usernameSelector } = selectors;
  if (password) {
    const form = formAround(password);
    const isInForm = (await matchesOf(call, form, doc)).count > 0;
    const guesses = [
      DECLARED_USERNAME,
      LIKELY_USERNAME,
      `${TEXT}:not(${CODE_LIKE}, ${namedLike('search', 'captcha')})`,
    ];
    const within = guesses.map((css) => (isInForm ? `${form} ${css}` : css));
    return nearest(call, await fieldsBy(call, doc, usernameSelector, within), password, -1);
  }
  const [field] = await fieldsBy(call, doc, usernameSelector, [DECLARED_USERNAME, LIKELY_USERNAME]);
  if (field?.css !== LIKELY_USERNAME) return field;
  // A lone email field may be a newsletter's or an invitation's.
  const isAtHome = call.page.url.split(/[?#]/)[0] === selectors.url?.split(/[?#]/)[0];
  const isLogin = selectors.submitSelector || (await findSubmit(call, field, selectors)).some(isLoginWord);
  return isLogin || (isAtHome && (await isShortPage(call, doc))) ? field : undefined;
}

async function findCode(call: PageCall, doc: Doc, { otpSelector }: FormSelectors) {
  const [field] = await fieldsBy(call, doc, otpSelector, [...CODES, MAYBE_CODE]);
  if (field?.css !== MAYBE_CODE) return field;
  if ((await visible(call, doc, SHAPED_AS_CODE)).length && (await isShortPage(call, doc))) return field;
  const mentions = CODE_WORDS.map((value) =>
    visible(call, doc, { query: { by: 'text', value, exact: false }, text: value }),
  );
  return (await Promise.all(mentions)).flat().length ? field : undefined;
}

export async function findForm(call: PageCall, doc: Doc, selectors: FormSelectors): Promise<Form> {
  const passwords = await fieldsBy(call, doc, selectors.passwordSelector, [...PASSWORDS, NEW_PASSWORD]);
  const password = passwords.length > 1 && passwords[0]?.css === NEW_PASSWORD ? undefined : passwords[0];
  const code = await findCode(call, doc, selectors);
  const username = await findUsername(call, doc, selectors, password);
  return { password, code, username: username?.id === code?.id ? undefined : username };
}

/** The page's own document, and those of its frames that are on show. */
export async function documentsOf(call: PageCall): Promise<Doc[]> {
  const { op, page } = call;
  const hosts = page.driver.frames().length > 1 ? await visible(call, page.top, 'iframe') : [];
  const inner = await Promise.all(hosts.map((host) => page.contentOf(op, host)));
  return [page.top, ...inner.filter((doc) => doc !== undefined)];
}
