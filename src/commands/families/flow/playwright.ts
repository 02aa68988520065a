// Writes a flow as a Playwright test.
import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { escapeRegExp } from '../../../base/text.ts';
import { urlPartPattern } from '../../../base/urls.ts';
import { parseChord } from '../../../page/input/keys.ts';
import { parseQuery } from '../../../page/targets.ts';
import { describeStep, type Flow, isLocator, type Locator, mapStrings, PLACEHOLDER, type Step } from './format.ts';

/** Code for a value, with its variables filled in. */
function code(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(code).join(', ')}]`;
  if (typeof value !== 'string') return JSON.stringify(value);
  const parts = value
    .split(PLACEHOLDER)
    .map((part, index) =>
      index % 2 && part ? `variables[${JSON.stringify(part)}]` : JSON.stringify(index % 2 ? '{{' : part),
    );
  return parts.filter((part) => part !== '""').join(' + ') || '""';
}

const ROLES_BY_TEXT = /^(generic|scroller|canvas|listitem|menu)$/;

/** `nameOf` gives the code that matches a name. */
function locator(target: unknown, nameOf = (name: string) => `named(${code(name)})`): string {
  if (!isLocator(target)) {
    const query = parseQuery(String(target));
    return query.by === 'text'
      ? `page.getByText(${code(query.value)}, { exact: ${query.exact} })`
      : `page.locator(${code(`${query.by}=${query.value}`)})`;
  }
  const { testId, role, name, near, in: place, frames = 0 } = target;
  const root = `page${'.frameLocator("iframe")'.repeat(frames)}`;
  const own = testId
    ? `.getByTestId(${code(testId)})`
    : ROLES_BY_TEXT.test(role) && name
      ? `.getByText(${nameOf(name)})`
      : `.getByRole(${code(role === 'image' ? 'img' : role)}${name ? `, { name: ${nameOf(name)} }` : ''})`;
  const beside = place ?? (name || testId ? undefined : near);
  // The words may come from several cells, in any order. A number stays with the word before it.
  const filters = beside?.split(/(?: \|)? (?!\d)/).map((words) => `.filter({ hasText: ${code(words)} })`);
  // The last element that holds them all is the innermost.
  if (filters) return `${root}.locator("*")${filters.join('')}.filter({ has: ${root}${own} }).last()${own}`;
  return `${root}${own}${role === 'link' ? '.first()' : ''}`;
}

/** One that stands alone, without the helpers of an exported test. Playwright takes icon glyphs for part of a name. */
export function playwrightLocator(target: Locator): string {
  const literal = mapStrings({ do: '', target }, (text) => text.replaceAll('{{', '{{}}')).target;
  const source = escapeRegExp(target.name ?? '').replaceAll('/', '\\/');
  return locator(literal, () => `/^[\\s\\p{Co}]*${source}[\\s\\p{Co}]*$/iu`);
}

const chord = (keys: unknown) =>
  code(
    parseChord(String(keys))
      .map(({ key }) => key)
      .join('+'),
  );
const modifiersIn = (keys: string) =>
  keys.split(/[\s,+]+/).map((name) => (/controlormeta/i.test(name) ? 'ControlOrMeta' : parseChord(name)[0]?.key));
const on = (method: string) => (step: Step) => [`await ${locator(step.selector)}.${method}();`];

const clickBy =
  (method: string) =>
  ({ selector, button, modifiers, position, newTab, x, y, space }: Step) => {
    // Playwright's mouse takes no modifiers.
    if (newTab || space || (modifiers && !selector)) return undefined;
    const [left, top] = String(position)
      .trim()
      .split(/[\s,]+/)
      .map(Number);
    const given = [
      button && `button: ${code(button)}`,
      modifiers && `modifiers: ${code(modifiersIn(String(modifiers)))}`,
      position && `position: { x: ${left}, y: ${top} }`,
    ].filter(Boolean);
    const options = given.length ? `{ ${given.join(', ')} }` : '';
    return [
      selector
        ? `await ${locator(selector)}.${method}(${options});`
        : `await page.mouse.${method}(${code(x)}, ${code(y)}${options && `, ${options}`});`,
    ];
  };

/** A regular expression that has variables in it is made when the test runs. */
const withPlaceholders = (source: string) => source.replace(/\\\{\\\{(\w*)\\\}\\\}/g, '{{$1}}');
const globSource = (glob: string) => withPlaceholders(`^${glob.split(/\*+/).map(escapeRegExp).join('.*')}([?#].*)?$`);

function waitFor(step: Step): string[] | undefined {
  const shown = (text: unknown) => `page.getByText(${code(text)}).filter({ visible: true })`;
  const { text, textGone, url, load, fn, target, state = 'visible' } = step;
  const glob = typeof url === 'string' && url.includes('*') && globSource(url);
  const lines = [
    url &&
      `await expect(page).toHaveURL(${glob ? `new RegExp(${code(glob)})` : `(url) => url.href.includes(${code(url)})`});`,
    text && `await expect(${shown(text)}.first()).toBeVisible();`,
    textGone && `await expect(${shown(textGone)}).toHaveCount(0);`,
    load && `await page.waitForLoadState(${code(load)});`,
    fn && `await page.waitForFunction(${code(fn)});`,
    target &&
      (/^\d+$/.test(String(target))
        ? `await page.waitForTimeout(${Number(target)});`
        : `await ${locator(target)}.waitFor({ state: ${code(state)} });`),
  ];
  return step.download ? undefined : lines.filter((line) => typeof line === 'string');
}

const assertion = ({ not }: Step, subject: string, matcher: string) => [
  `await expect(${subject})${not ? '.not' : ''}.${matcher};`,
];
const firstVisible = (subject: string) => `${subject}.filter({ visible: true }).first()`;

const EXPECTATIONS: Record<string, (step: Step) => string[]> = {
  'expect text': (step) =>
    assertion(step, 'page.locator("body")', `toContainText(${code(step.text)}, { useInnerText: true })`),
  'expect visible': (step) => assertion(step, firstVisible(locator(step.selector)), 'toBeVisible()'),
  'expect value': (step) => [
    `await expect.poll(() => held(${locator(step.selector)}.first()))${step.not ? '.not' : ''}.toBe(${code(step.value)});`,
  ],
  'expect count': (step) => assertion(step, locator(step.selector), `toHaveCount(${code(step.count)})`),
  'expect url'(step) {
    const pattern = String(step.pattern);
    const source = pattern.includes('*') ? globSource(pattern) : withPlaceholders(urlPartPattern(pattern));
    return assertion(step, 'page', `toHaveURL(new RegExp(${code(source)}, "u"))`);
  },
  'expect no-errors': ({ not }) => [`await expect.poll(() => page.pageErrors())${not ? '.not' : ''}.toEqual([]);`],
};

const TRANSLATIONS: Record<string, (step: Step) => string[] | undefined> = {
  ...EXPECTATIONS,
  open: ({ url }) => (url ? [`await page.goto(${code(url)});`] : []),
  back: () => ['await page.goBack();'],
  forward: () => ['await page.goForward();'],
  reload: () => ['await page.reload();'],
  wait: waitFor,
  click: clickBy('click'),
  dblclick: clickBy('dblclick'),
  ...Object.fromEntries(['hover', 'focus', 'check', 'uncheck'].map((method) => [method, on(method)])),
  scrollintoview: on('scrollIntoViewIfNeeded'),
  // Playwright scrolls to whatever it acts on.
  scroll: () => [],
  drag: ({ source, target }) => [`await ${locator(source)}.dragTo(${locator(target)});`],
  fill: ({ selector, text }) => [`await fill(page, ${locator(selector)}, ${code(text)});`],
  'select-text': ({ selector, words, nth = 0 }) => [
    `await selectWords(${locator(selector)}, ${code(words)}, ${code(nth)});`,
  ],
  type: ({ selector, text, clear }) => [
    ...(clear ? [`await ${locator(selector)}.clear();`] : []),
    `await ${locator(selector)}.pressSequentially(${code(text)});`,
  ],
  select: ({ selector, values }) => [`await choose(page, ${locator(selector)}, ${code(values)});`],
  upload: ({ selector, files }) => [`await upload(page, ${locator(selector)}, ${code(files)});`],
  download: ({ selector, path }) =>
    selector === undefined
      ? undefined
      : [
          `await (await Promise.all([page.waitForEvent("download"), ${locator(selector)}.click()]))[0].saveAs(${code(path)});`,
        ],
  press: ({ keys }) => [keys].flat().map((each) => `await page.keyboard.press(${chord(each)});`),
  keydown: ({ key }) => [`await page.keyboard.down(${chord(key)});`],
  keyup: ({ key }) => [`await page.keyboard.up(${chord(key)});`],
  'keyboard type': ({ text }) => [`await page.keyboard.type(${code(text)});`],
  'keyboard inserttext': ({ text }) => [`await page.keyboard.insertText(${code(text)});`],
  'mouse move': ({ x, y }) => [`await page.mouse.move(${code(x)}, ${code(y)});`],
  'mouse down': ({ button = 'left' }) => [`await page.mouse.down({ button: ${code(button)} });`],
  'mouse up': ({ button = 'left' }) => [`await page.mouse.up({ button: ${code(button)} });`],
  'mouse wheel': ({ dx = 0, dy }) => [`await page.mouse.wheel(${code(dx)}, ${code(dy)});`],
  'set viewport': ({ width, height }) => [
    `await page.setViewportSize({ width: ${code(width)}, height: ${code(height)} });`,
  ],
  'set clock'({ time, frozen }) {
    const step =
      typeof time === 'string' && time.startsWith('+') && arg.duration('').schema.safeParse(time.slice(1)).data;
    if (step) return [`await page.clock.runFor(${step});`];
    // Playwright reads a time in the test's own time zone, as Reins does in the page's.
    const moment = /^[\d-]+$/.test(String(time)) ? `${time}T00:00` : time;
    const date = time === 'off' ? 'new Date()' : `new Date(${code(moment)})`;
    return [`await page.clock.${frozen ? 'setFixedTime' : 'setSystemTime'}(${date});`];
  },
  'dialog accept': ({ text }) => [
    `page.once("dialog", (dialog) => dialog.accept(${text === undefined ? '' : code(text)}));`,
  ],
  'dialog dismiss': () => ['page.once("dialog", (dialog) => dialog.dismiss());'],
};

/** Each is written out only if the test calls it, or one above it does. */
const HELPERS = {
  named: `// A whole name, in any case and with any icon glyphs around it.
const named = (name) => new RegExp(\`^[\\\\s\\\\p{Co}]*\${name.replace(/[\\\\^$.*+?()[\\]{}|]/g, "\\\\$&").replace(/ /g, "[\\\\s\\\\p{Co}]*")}[\\\\s\\\\p{Co}]*$\`, "iu");`,
  held: `const held = (control) => control.evaluate((element) => String(element.value ?? element.ariaValueNow ?? element.innerText));`,
  fill: `async function fill(page, control, text) {
  const kind = await control.evaluate((element) => {
    if (element.matches("[type=checkbox], [type=radio], [role=checkbox], [role=switch], [role=radio]")) return "toggle";
    if (element.matches("[role=radiogroup], fieldset")) return "radios";
    return element.matches("select, [role=listbox], [role=combobox]:not(input), [aria-haspopup]:not(input)") ? "list" : "text";
  });
  if (kind === "toggle") return control.setChecked(!/^(false|off|no|unchecked|0|)$/i.test(text));
  if (kind === "radios") return control.getByRole("radio", { name: text, exact: true }).check();
  return kind === "list" ? choose(page, control, [text]) : control.fill(text);
}`,
  selectWords: `const selectWords = (holder, words, nth) =>
  holder.evaluate((element, [words, nth]) => {
    const start = (element.value ?? element.textContent).split(words, nth + 1).join(words).length;
    if (!(element.value ?? element.textContent).startsWith(words, start)) throw new Error(\`No "\${words}" to select\`);
    element.focus();
    if (element.setSelectionRange) return element.setSelectionRange(start, start + words.length);
    const placeOf = (offset) => {
      const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      while (texts.nextNode().length < offset) offset -= texts.currentNode.length;
      return [texts.currentNode, offset];
    };
    getSelection().setBaseAndExtent(...placeOf(start), ...placeOf(start + words.length));
  }, [words, nth]);`,
  choose: `async function choose(page, control, values) {
  if (await control.evaluate((element) => element.localName === "select")) return control.selectOption(values);
  await control.click();
  for (const name of values) await page.getByRole("option", { name, exact: true }).click();
}`,
  upload: `async function upload(page, control, files) {
  if (await control.evaluate((element) => element.type === "file")) return control.setInputFiles(files);
  await (await Promise.all([page.waitForEvent("filechooser"), control.click()]))[0].setFiles(files);
}`,
};

export function toPlaywright({ variables, steps }: Flow, title: string): string {
  const blocks: string[][] = [];
  for (const [index, step] of steps.entries()) {
    const lines = TRANSLATIONS[step.do]?.(step);
    if (!lines)
      throw new ReinsError(
        'unsupported',
        `Step ${index + 1}, ${describeStep(step)}, has no Playwright form. Nothing was written.`,
      );
    // Playwright must be ready for a dialog before the step that opens it.
    if (step.do.startsWith('dialog ')) blocks.splice(-1, 0, lines);
    else blocks.push(lines);
    if (step.expect) blocks.push(waitFor({ do: 'wait', ...step.expect }) ?? []);
  }
  const body = blocks
    .flat()
    .map((line) => `  ${line}`)
    .join('\n');
  const values = Object.entries(variables).map(
    ([name, variable]) =>
      `  ${JSON.stringify(name)}: process.env.REINS_VAR_${name.toUpperCase()}${variable.default === undefined ? '' : ` ?? ${JSON.stringify(variable.default)}`},`,
  );
  const helpers: string[] = [];
  for (const [name, source] of Object.entries(HELPERS))
    if ([body, ...helpers].some((text) => new RegExp(`(?<![.\\w])${name}\\(`).test(text))) helpers.push(source);
  const parts = [
    'import { expect, test } from "@playwright/test";',
    values.length ? `const variables = {\n${values.join('\n')}\n};` : '',
    ...helpers,
    `test(${JSON.stringify(title)}, async ({ page }) => {\n${body}\n});\n`,
  ];
  return parts.filter(Boolean).join('\n\n');
}
