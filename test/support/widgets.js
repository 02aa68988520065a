// Pages with controls from published libraries, and hand-made ones that behave as other libraries' do.
import { buildSync } from 'esbuild';
import { MODULES } from './site.js';

export const bundled = (contents) => {
  const stdin = { contents, resolveDir: MODULES, loader: 'jsx' };
  const [{ text }] = buildSync({ stdin, bundle: true, write: false, minify: true, jsx: 'automatic' }).outputFiles;
  return `<div id=host></div><script>${text}</script>`;
};

const sheet = (path) => `<link rel=stylesheet href="/lib/${path}">`;
const script = (path) => `<script src="/lib/${path}"></script>`;

export const FLATPICKR =
  sheet('flatpickr/dist/flatpickr.css') + script('flatpickr/dist/flatpickr.js') + script('flatpickr/dist/l10n/de.js');
export const NO_UI_SLIDER = sheet('nouislider/dist/nouislider.css') + script('nouislider/dist/nouislider.js');
export const TOM_SELECT =
  sheet('tom-select/dist/css/tom-select.css') + script('tom-select/dist/js/tom-select.complete.js');
export const IMASK = script('imask/dist/imask.js');

/** React controls whose state is in `window.state`. Those in `#stuck` ignore every change. */
export const reactControls = () =>
  bundled(`import { useState } from 'react'; import { flushSync } from 'react-dom'; import { createRoot } from 'react-dom/client';
  import * as A from 'react-aria-components'; import Otp from 'react-otp-input';
  window.state = {};
  function Controls({ id }) {
    const use = (name, initial) => { const [value, set] = useState(initial); state[id + ' ' + name] = String(value); return [value, id === 'stuck' ? () => {} : set] };
    const [[code, setCode], [fruit, setFruit], [day, setDay], [time, setTime]] = [use('code', ''), use('fruit', 'Grapefruit'), use('day', null), use('time', null)];
    const segments = <A.DateInput style={{ display: 'flex' }}>{(segment) => <A.DateSegment segment={segment} />}</A.DateInput>;
    return <div id={id}>
      <div className="code"><Otp value={code} onChange={setCode} numInputs={6} renderInput={(props) => <input {...props} />} /></div>
      <A.ComboBox className="fruit" aria-label="Fruit" selectedKey={fruit} onSelectionChange={setFruit}><A.Input /><A.Button>▼</A.Button>
        <A.Popover style={{ background: '#fff' }}><A.ListBox>{['Grape', 'Grapefruit'].map((name) => <A.ListBoxItem key={name} id={name}>{name}</A.ListBoxItem>)}</A.ListBox></A.Popover></A.ComboBox>
      <A.DateField className="day" aria-label="Day" value={day} onChange={setDay} isReadOnly={id === 'stuck'}>{segments}</A.DateField>
      <A.TimeField className="time" aria-label="Time" value={time} onChange={setTime}>{segments}</A.TimeField>
    </div>;
  }
  flushSync(() => createRoot(host).render(<><Controls id="free" /><Controls id="stuck" /></>))`);

/** A dropdown `#pick`. `onPick` runs with the option's `name`, and by default shows it and closes the list. */
export function dropdown({ names, shown = 'Choose', item = 'role=option', list = 'role=listbox', after = '', onPick }) {
  return `<button id=pick role=combobox aria-label=Pick onclick="popup.hidden = !popup.hidden">${shown}</button>
    <div id=popup hidden style="position: absolute; background: #fff"><div ${list}>${names.map((name) => `<div class=item ${item}>${name}</div>`).join('')}</div>${after}</div>
    <script>onkeydown = ({ key }) => { if (key === 'Escape') popup.hidden = true };
    for (const item of document.querySelectorAll('.item')) item.onclick = () => { const name = item.textContent; ${onPick ?? 'pick.textContent = name; popup.hidden = true'} }</script>`;
}

export const ARIA_SLIDER = (
  id,
  onKey,
) => `<div style="width: 300px; height: 8px; margin: 20px; background: #ccc"><span id=${id} role=slider tabindex=0
  aria-valuemin=0 aria-valuemax=50 aria-valuenow=10 style="display: block; width: 16px; height: 16px" onkeydown="const way = { ArrowRight: 1, ArrowLeft: -1 }[event.key] ?? 0; ${onKey}"></span></div>`;
