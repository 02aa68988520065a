// Stands in for `showSaveFilePicker`, whose dialog nobody could answer. What the page writes becomes a download.
// It runs in the page's own world.

type Content = BufferSource | Blob | string;
type Chunk = Content | { type: 'write' | 'seek' | 'truncate'; data?: Content; position?: number; size?: number };

const resized = (blob: Blob, size: number) =>
  new Blob([blob.slice(0, size), new Uint8Array(Math.max(0, size - blob.size))]);

class Writable extends WritableStream<Chunk> {
  constructor(initial: Blob, onClose: (content: Blob) => void) {
    let [content, position] = [initial, 0];
    super({
      write(chunk) {
        const isCommand = typeof chunk === 'object' && 'type' in chunk && !(chunk instanceof Blob);
        const { type, data = '', ...given } = isCommand ? chunk : { type: 'write', data: chunk, position, size: 0 };
        if (type === 'truncate') content = resized(content, given.size ?? 0);
        position = type === 'truncate' ? Math.min(position, content.size) : (given.position ?? position);
        if (type !== 'write') return;
        const added = new Blob([data]);
        content = new Blob([resized(content, position), added, content.slice(position + added.size)]);
        position += added.size;
      },
      close: () => onClose(content),
    });
  }

  write(chunk: Chunk): Promise<void> {
    const writer = this.getWriter();
    const written = writer.write(chunk);
    writer.releaseLock();
    return written;
  }

  seek(position: number): Promise<void> {
    return this.write({ type: 'seek', position });
  }

  truncate(size: number): Promise<void> {
    return this.write({ type: 'truncate', size });
  }
}

class Handle {
  readonly kind = 'file';
  readonly name: string;
  #content = new Blob();

  constructor(name: string) {
    this.name = name;
  }

  async createWritable({ keepExistingData = false } = {}): Promise<Writable> {
    return new Writable(keepExistingData ? this.#content : new Blob(), (content) => {
      this.#content = content;
      const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
      Object.assign(document.createElement('a'), { href, download: this.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
  }

  async getFile(): Promise<File> {
    return new File([this.#content], this.name);
  }

  async queryPermission(): Promise<PermissionState> {
    return 'granted';
  }

  requestPermission(): Promise<PermissionState> {
    return this.queryPermission();
  }

  async isSameEntry(other: unknown): Promise<boolean> {
    return other === this;
  }
}

/** Leaves under `key` a way to ask whether the picker was opened, and to put the browser's own back. */
export function install(key: string): boolean {
  const own: unknown = Reflect.get(window, 'showSaveFilePicker');
  if (!own) return false;
  const controls = {
    wasOpened: false,
    remove() {
      Object.assign(window, { showSaveFilePicker: own });
      Reflect.deleteProperty(window, key);
    },
  };
  Object.defineProperty(window, key, { value: controls, configurable: true });
  const showSaveFilePicker = async (options?: { suggestedName?: string }) => {
    controls.wasOpened = true;
    return new Handle(options?.suggestedName || 'download');
  };
  Object.assign(window, { showSaveFilePicker });
  return true;
}
