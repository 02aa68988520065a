// What the rules alone do not say about an element's styles.
import { parentOf } from '../dom.ts';
import type { NodeAgent } from '../protocol.ts';
import type { StyleFactsTool } from './protocol.ts';

function longhandsOf(name: string): string[] {
  const { style } = document.createElementNS('http://www.w3.org/1999/xhtml', 'div') as HTMLElement;
  style.setProperty(name, 'inherit');
  return [...style];
}

function animatedOn(element: Element): string[] {
  const frames = element
    .getAnimations()
    .flatMap(({ effect }) => (effect as KeyframeEffect | null)?.getKeyframes() ?? []);
  return [...new Set(frames.flatMap(Object.keys))]
    .filter((key) => !/^(offset|computedOffset|easing|composite)$/.test(key))
    .flatMap((key) => longhandsOf(key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)));
}

function tagOf({ localName, id, classList }: Element): string {
  return localName + (id ? `#${id}` : classList[0] ? `.${classList[0]}` : '');
}

export function create(agent: NodeAgent<Node>): StyleFactsTool {
  return {
    properties(id, names) {
      const style = getComputedStyle(agent.node(id) as Element);
      return names.map((name) => ({ name, value: style.getPropertyValue(name), longhands: longhandsOf(name) }));
    },
    lineage(id) {
      const lineage = [];
      for (let element = agent.node(id) as Element | undefined; element; element = parentOf(element)) {
        const { direction, writingMode } = getComputedStyle(element);
        lineage.push({ tag: tagOf(element), direction, writingMode, animated: animatedOn(element) });
      }
      return lineage;
    },
  };
}
