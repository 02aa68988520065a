import { oneLine, quote, shorten } from '../base/text.ts';

/** Such as `button "Save"`, or `<div#menu>` for what has neither role nor name. */
export function describe({ role, name, tag }: { role: string; name?: string; tag?: string }): string {
  const label = name ? ` ${quote(shorten(name, role === 'generic' ? 40 : 80))}` : '';
  return tag && (role === 'generic' || !name)
    ? `${role === 'generic' ? '' : `${role} `}<${oneLine(tag)}>${label}`
    : role + label;
}
