export { prepareForOnlookers } from '../registry.ts';
