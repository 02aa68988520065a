// No protocol can answer `showOpenFilePicker`, so during an upload a file input stands in for it.

function handleOf(file: File): FileSystemFileHandle {
  const handle = Object.create(FileSystemFileHandle.prototype);
  const members = {
    kind: 'file',
    name: file.name,
    getFile: async () => file,
    isSameEntry: async (other: unknown) => other === handle,
    queryPermission: async ({ mode = 'read' } = {}) => (mode === 'read' ? 'granted' : 'denied'),
    requestPermission: async ({ mode = 'read' } = {}) => (mode === 'read' ? 'granted' : 'denied'),
    createWritable: () => Promise.reject(new DOMException('The file is read-only.', 'NotAllowedError')),
  };
  return Object.defineProperties(handle, Object.getOwnPropertyDescriptors(members));
}

/** Lasts until an event of the type `end` comes. */
export function standIn(end: string): void {
  const own = Object.getOwnPropertyDescriptor(window, 'showOpenFilePicker');
  if (!own) return;
  const pick = ({ multiple = false } = {}) =>
    new Promise((resolve) => {
      const input = Object.assign(document.createElement('input'), { type: 'file', multiple });
      input.onchange = () => resolve([...(input.files ?? [])].map(handleOf));
      input.click();
    });
  Object.defineProperty(window, 'showOpenFilePicker', { ...own, value: pick });
  addEventListener(end, () => Object.defineProperty(window, 'showOpenFilePicker', own), { once: true });
}
