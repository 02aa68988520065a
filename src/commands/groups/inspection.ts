import { a11y } from '../families/a11y.ts';
import { diffs } from '../families/diff/index.ts';
import { logs } from '../families/logs.ts';
import { react } from '../families/react.ts';
import { recording } from '../families/record/index.ts';
import { tracing } from '../families/tracing.ts';
import { vitals } from '../families/vitals.ts';
import { webmcp } from '../families/webmcp.ts';

export const INSPECTION = { ...logs, ...diffs, ...recording, ...tracing, ...a11y, ...vitals, ...react, ...webmcp };
