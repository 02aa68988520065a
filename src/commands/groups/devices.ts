import { devices } from '../families/devices.ts';

export const DEVICES = { ...devices };
