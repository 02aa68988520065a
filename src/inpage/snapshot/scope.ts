export interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** What an element hands down to its children during the walk. */
export interface Scope {
  depth: number;
  /** The block that holds the text here. */
  block: Element;
  /** The part of the viewport that is not cut off by a scroller. */
  clip: Area;
  /** The text here is already in a control's name. */
  named: boolean;
  /** Within a control, where a pointer cursor or a listener is no news. */
  inControl: boolean;
  pointer: boolean;
  /** Laid out, yet collapsed or faded away. */
  concealed: boolean;
  covered: boolean;
  urgent: boolean;
  restless: boolean;
}

export function overlaps(area: Area, clip: Area): boolean {
  return area.bottom > clip.top && area.top < clip.bottom && area.right >= clip.left && area.left < clip.right;
}

export function intersection(a: Area, b: Area): Area {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

export function viewportArea(): Area {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}
