import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameTree } from '../../src/engines/cdp/frame-tree.ts';

const commit = (tree, session, id, parentId, documentId) =>
  tree.committed(session, { id, parentId, documentId, url: `https://site.test/${documentId}` });

/** Keeps each list's own order, as a session's events do. */
function interleave(lists, choices) {
  const left = lists.map((list) => [...list]);
  const merged = [];
  for (let step = 0; left.some((list) => list.length); step++) {
    const open = left.filter((list) => list.length);
    merged.push(open[(choices[step] ?? 0) % open.length].shift());
  }
  return merged;
}

function inAnyOrder(start, lists, check) {
  fc.assert(
    fc.property(fc.array(fc.nat(5), { minLength: 12 }), (choices) => {
      const tree = new FrameTree('page', 'main');
      tree.attached('page', 'frame', 'main');
      commit(tree, 'page', 'frame', 'main', 'first');
      start(tree);
      for (const event of interleave(lists(tree), choices)) event();
      check(tree);
    }),
  );
}

const makeRemote = (tree) => {
  tree.claim('remote', 'frame', 'main');
  commit(tree, 'remote', 'frame', 'main', 'away');
  tree.attached('remote', 'inner', 'frame');
};
const ids = (tree) =>
  tree
    .all()
    .map(({ id }) => id)
    .sort();

test('a frame that moves to another process ends up there, whatever the old one still says', () => {
  inAnyOrder(
    () => {},
    (tree) => [
      [
        () => tree.attached('page', 'old-child', 'frame'),
        () => commit(tree, 'page', 'frame', 'main', 'late'),
        () => tree.detached('page', 'frame', 'swap'),
      ],
      [
        () => tree.claim('remote', 'frame', 'main'),
        () => commit(tree, 'remote', 'frame', 'main', 'away'),
        () => tree.attached('remote', 'inner', 'frame'),
      ],
    ],
    (tree) =>
      expect([tree.ownerOf('frame'), tree.get('frame').documentId, ids(tree)]).toEqual([
        'remote',
        'away',
        ['frame', 'inner', 'main'],
      ]),
  );
});

test("a frame that comes back to its parent's process is not removed with its session", () => {
  inAnyOrder(
    makeRemote,
    (tree) => [
      [() => tree.attached('page', 'frame', 'main'), () => commit(tree, 'page', 'frame', 'main', 'home')],
      [
        () => commit(tree, 'remote', 'inner', 'frame', 'late'),
        () => tree.detached('remote', 'inner', 'remove'),
        () => tree.sessionEnded('remote', 'frame'),
      ],
    ],
    (tree) =>
      expect([tree.ownerOf('frame'), tree.get('frame').documentId, ids(tree)]).toEqual([
        'page',
        'home',
        ['frame', 'main'],
      ]),
  );
});

test('a removed frame takes its descendants, and late events bring none back', () => {
  inAnyOrder(
    makeRemote,
    (tree) => [
      [() => tree.detached('page', 'frame', 'remove')],
      [
        () => tree.attached('remote', 'late', 'inner'),
        () => commit(tree, 'remote', 'frame', 'main', 'later'),
        () => tree.sessionEnded('remote', 'frame'),
      ],
    ],
    (tree) => expect(ids(tree)).toEqual(['main']),
  );
});

test('the main frame stays the main frame under a new id, and drops the old document’s frames', () => {
  const tree = new FrameTree('page', 'main');
  commit(tree, 'page', 'main', undefined, 'one');
  tree.attached('page', 'child', 'main');
  commit(tree, 'page', 'renamed', undefined, 'two');
  expect([tree.main.id, ids(tree)]).toEqual(['renamed', ['renamed']]);
});

test('a frame that its parent never listed is known from its own session', () => {
  const tree = new FrameTree('page', 'main');
  tree.claim('remote', 'frame', 'main');
  expect(commit(tree, 'remote', 'frame', undefined, 'away')).toBe(true);
  expect([tree.main.id, tree.get('frame').parentId]).toEqual(['main', 'main']);
});
