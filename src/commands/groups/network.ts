import { emulation } from '../families/emulation/index.ts';
import { initScripts } from '../families/init-scripts.ts';
import { network } from '../families/network/index.ts';

export const NETWORK = { ...network, ...emulation, ...initScripts };
