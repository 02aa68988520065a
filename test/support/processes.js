import { allProcesses, familyOf } from '../../scripts/support/lab.js';

export { familyOf };

export const browsersOf = (daemon) =>
  familyOf(daemon).filter(({ parent, command }) => parent === daemon && command.includes('--remote-debugging-pipe'));

export const renderersOf = (root) => familyOf(root).filter(({ command }) => command.includes('--type=renderer'));

export const survivorsOf = (earlier) =>
  allProcesses().filter(({ pid, command }) => earlier.some((old) => old.pid === pid && old.command === command));

export function signal(processes, name = 'SIGKILL') {
  for (const { pid } of processes) {
    try {
      process.kill(pid, name);
    } catch {
      // It has ended in the meantime.
    }
  }
}

/** `service` is such as `NetworkService`. */
export const helpersOf = (root, service) =>
  familyOf(root).filter(({ command }) => command.includes('--type=utility') && command.includes(service));

export const daemonOf = async (reins) => (await reins.json('daemon', 'status')).daemon.pid;
