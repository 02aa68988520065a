import { COMMAND } from '../commands/registry.ts';
import type { Command } from '../pipeline/command.ts';

/** Model APIs refuse a request with more. */
const MOST_TOOLS = 128;

/** A model can do what each of these does with another tool. */
const SPARE: Command[] = [
  COMMAND.tabLs,
  COMMAND.windowNew,
  COMMAND.getLocator,
  COMMAND.expectCount,
  COMMAND.expectValue,
  COMMAND.expectVisible,
  COMMAND.expectUrl,
  COMMAND.expectText,
  COMMAND.expectNoErrors,
  COMMAND.isEnabled,
  COMMAND.isChecked,
  COMMAND.getCount,
  COMMAND.getLinks,
  COMMAND.getTitle,
];

/** Leaves out as many spare ones as it must. */
export function withinToolLimit(offered: [method: string, Command][]): [method: string, Command][] {
  const spare = SPARE.filter((command) => offered.some(([, each]) => each === command));
  const left = spare.slice(0, Math.max(0, offered.length - MOST_TOOLS));
  return offered.filter(([, command]) => !left.includes(command));
}
