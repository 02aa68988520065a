// Roles as Chromium's accessibility tree gives them.
import { aria } from './aria.ts';
import { attr, closest, parentOf, tagOf } from './dom.ts';

const words = (list: string) => new Set(list.split(' '));

export const CONTROL_ROLES = words(
  'button link textbox searchbox checkbox radio switch combobox listbox option menuitem menuitemcheckbox menuitemradio tab treeitem slider spinbutton',
);

/** They get a line of their own, with their content below it. */
export const REGION_ROLES = words(
  'banner navigation main contentinfo complementary search dialog alertdialog article menu menubar tablist tabpanel toolbar tree radiogroup table grid treegrid row listitem alert status log tooltip progressbar meter',
);

/** They get a line only if they have a name. */
export const NAMED_REGION_ROLES = words('region form group list figure application feed');

export const CELL_ROLES = words('cell gridcell columnheader rowheader');

export const NAMED_BY_CONTENT = new Set([
  ...CELL_ROLES,
  ...words(
    'button link checkbox radio switch option menuitem menuitemcheckbox menuitemradio tab treeitem heading tooltip',
  ),
]);

const KNOWN_ROLES = new Set([
  ...[...CONTROL_ROLES, ...REGION_ROLES, ...NAMED_REGION_ROLES, ...CELL_ROLES],
  ...words(
    'heading img image separator rowgroup document note paragraph generic scrollbar timer marquee math term definition',
  ),
]);

const TAG_ROLES = new Map(
  Object.entries({
    button: 'button',
    textarea: 'textbox',
    option: 'option',
    optgroup: 'group',
    img: 'image',
    nav: 'navigation',
    main: 'main',
    aside: 'complementary',
    search: 'search',
    dialog: 'dialog',
    article: 'article',
    section: 'region',
    form: 'form',
    fieldset: 'group',
    figure: 'figure',
    table: 'table',
    li: 'listitem',
    ul: 'list',
    ol: 'list',
    output: 'status',
    progress: 'progressbar',
    meter: 'meter',
    iframe: 'iframe',
    frame: 'iframe',
    canvas: 'canvas',
    video: 'video',
    audio: 'audio',
    h1: 'heading',
    h2: 'heading',
    h3: 'heading',
    h4: 'heading',
    h5: 'heading',
    h6: 'heading',
  }),
);

const INPUT_ROLES: Record<string, string> = {
  button: 'button',
  submit: 'button',
  reset: 'button',
  image: 'button',
  file: 'button',
  checkbox: 'checkbox',
  radio: 'radio',
  range: 'slider',
  number: 'spinbutton',
  search: 'searchbox',
  hidden: '',
};

export function isEditingHost(element: Element): boolean {
  if (element instanceof HTMLBodyElement && document.designMode === 'on') return true;
  return (
    attr(element, 'contenteditable') !== null &&
    (element as HTMLElement).isContentEditable &&
    !element.parentElement?.isContentEditable
  );
}

function holdsPage(element: HTMLObjectElement | HTMLEmbedElement): boolean {
  const isObject = element instanceof HTMLObjectElement;
  const address = isObject ? element.data : element.src;
  const isMedia = element.type
    ? !/html/.test(element.type)
    : /\.(svg|pdf|png|jpe?g|gif|webp|mp[34]|webm)([?#]|$)/i.test(address);
  return !isMedia && (isObject ? element.contentWindow !== null : address !== '');
}

function implicitRole(element: Element): string {
  const tag = tagOf(element);
  switch (tag) {
    case 'a':
    case 'area':
      return (attr(element, 'href') ?? attr(element, 'xlink:href') ?? attr(element, 'onclick')) === null ? '' : 'link';
    case 'input': {
      const { type, list } = element as HTMLInputElement;
      return list && type !== 'range' && type !== 'color' ? 'combobox' : (INPUT_ROLES[type] ?? 'textbox');
    }
    case 'select': {
      const { multiple, size } = element as HTMLSelectElement;
      return multiple || size > 1 ? 'listbox' : 'combobox';
    }
    case 'object':
    case 'embed':
      return holdsPage(element as HTMLObjectElement | HTMLEmbedElement) ? 'iframe' : '';
    case 'summary':
      return element.parentElement instanceof HTMLDetailsElement ? 'button' : '';
    case 'tr':
    case 'td':
    case 'th':
      if (/^(none|presentation)$/.test(element.closest('table')?.role ?? '')) return '';
      if (tag !== 'th') return tag === 'tr' ? 'row' : 'cell';
      return /^row/.test(attr(element, 'scope') ?? '') ? 'rowheader' : 'columnheader';
    case 'header':
    case 'footer':
      if (closest(parentOf(element), (outer) => /^(article|aside|main|nav|section)$/.test(tagOf(outer)))) return '';
      return tag === 'header' ? 'banner' : 'contentinfo';
    default:
      return isEditingHost(element) ? 'textbox' : (TAG_ROLES.get(tag) ?? '');
  }
}

/** Empty for an element that has no role worth telling. */
export function roleOf(element: Element): string {
  const given = aria(element, 'role');
  if (!given || element instanceof HTMLIFrameElement) return implicitRole(element);
  for (const role of given.toLowerCase().split(/\s+/)) {
    if (role === 'none' || role === 'presentation') {
      const implicit = implicitRole(element);
      return CONTROL_ROLES.has(implicit) ? implicit : '';
    }
    if (/^doc-(noteref|backlink|biblioref|glossref)$/.test(role)) return 'link';
    if (!KNOWN_ROLES.has(role)) continue;
    // Whatever a block calls itself, one that can be typed in is a field.
    if (!CONTROL_ROLES.has(role) && !CELL_ROLES.has(role) && isEditingHost(element)) return 'textbox';
    return role === 'img' ? 'image' : role;
  }
  return implicitRole(element);
}

export const isTable = (element: Element) => /^(table|grid|treegrid)$/.test(roleOf(element));
