// What scripts/build.js supplies.
declare module 'dashboard:*' {
  /** That file of the dashboard's page, bundled. */
  const source: string;
  export default source;
}
