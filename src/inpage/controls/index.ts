import { elementOf } from '../registry.ts';
import { keepSecret } from '../states.ts';
import { buttonOf, calendar } from './calendar.ts';
import { face, selectNative } from './dropdown.ts';
import {
  blur,
  cellText,
  datePattern,
  editorOver,
  enterField,
  fileInput,
  focus,
  hasFocus,
  offerPaste,
  readEditor,
  readField,
  setValue,
  takesDrops,
} from './fields.ts';
import { gauge } from './gauge.ts';
import { list, scrollList } from './list.ts';
import type { ControlsAgent } from './protocol.ts';
import { controls } from './recognise.ts';
import { countWords, selectedText, selectWords } from './select-words.ts';
import { hasShrunk, markShown, sightingsOf } from './shown.ts';
import { submittersOf } from './submit.ts';
import { value } from './value.ts';

export const controlsAgent: ControlsAgent = {
  controls,
  value,
  focus,
  hasFocus,
  blur,
  enterField,
  editorOver,
  keepSecret: (id) => keepSecret(elementOf(id)),
  readField,
  readEditor,
  setValue,
  offerPaste,
  countWords,
  selectWords,
  selectedText,
  cellText,
  datePattern,
  markShown,
  hasShrunk,
  sightingsOf,
  face,
  list,
  scrollList,
  selectNative,
  gauge,
  calendar,
  buttonOf,
  submittersOf,
  fileInput,
  takesDrops,
};
