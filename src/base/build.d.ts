// What scripts/build.js supplies.
declare const REINS_VERSION: string;

declare module 'inpage:*' {
  /** A script that declares `exports`. */
  const source: string;
  export default source;
}
