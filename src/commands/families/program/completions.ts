// The shells' scripts only ask `reins completions`, so they never fall behind the installed version.

import { arg } from '../../../base/argument.ts';
import { command, LOCAL } from '../../../pipeline/command.ts';
import { complete } from '../../../pipeline/command-line/complete.ts';

const SCRIPTS = {
  bash: `_reins() {
  local IFS=$'\\n'
  COMPREPLY=($(reins completions bash --next -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _reins reins`,
  zsh: `#compdef reins
_reins() {
  local -a found
  found=(\${(f)"$(reins completions zsh --next -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( \${#found} )); then compadd -a found; else _files; fi
}
if [[ \${funcstack[1]} == _reins ]]; then _reins "$@"; else compdef _reins reins; fi`,
  fish: `function __reins_next
  set -l before (commandline -opc)
  set -l current (commandline -ct)
  set -l found (reins completions fish --next -- $before[2..] "$current" 2>/dev/null | string match -rv '^$')
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path "$current"; end
end
complete -c reins -f -a '(__reins_next)'`,
};

export const completions = command({
  words: 'completions',
  summary: "Print a shell's script for completing commands and options with Tab",
  examples: ['completions bash'],
  args: {
    shell: arg.choice(['bash', 'zsh', 'fish'], 'The shell'),
    typed: arg.text('With --next, the words typed so far').many().default(['']).named('WORD'),
  },
  flags: { next: arg.flag('Print what the last WORD could become, as the script does') },
  ...LOCAL,
  role: 'terminal',
  exemptFrom: ['badConfig'] as const,
  run: async ({ shell, typed, next }, { runtime }) => ({
    text: next ? complete(typed, [...runtime.commands.values()]).join('\n') : SCRIPTS[shell],
  }),
  render: ({ text }) => text,
});
