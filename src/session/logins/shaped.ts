import { shapeOf } from '../../guard/shapes.ts';

/** Cookies or storage items, with a shape in place of each value. */
export const shaped = <Item extends { value: string }>(items: Item[]) =>
  items.map((item) => ({ ...item, value: shapeOf(item.value) }));
