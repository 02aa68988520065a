/** State that is kept for each session, tab or page, and that ends with it. */
export function stateOf<Owner extends object, State>(create: (owner: Owner) => State): (owner: Owner) => State {
  const states = new WeakMap<Owner, State>();
  return (owner) => {
    if (!states.has(owner)) states.set(owner, create(owner));
    return states.get(owner) as State;
  };
}
