import { emulation } from '../families/emulation/index.ts';
import { initScripts } from '../families/init-scripts.ts';
import { network } from '../families/network/index.ts';
import { read } from '../families/read/index.ts';

export const NETWORK = { read, ...network, ...emulation, ...initScripts };
