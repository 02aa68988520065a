// Which tabs the agent may have. The list outlasts the worker's sleep, and ends when the browser quits.

/** The agent `opened` a tab, or the person `shared` it. */
export type Grant = 'opened' | 'shared';

const GROUP = { title: 'Reins', color: 'orange' };

export const ignore = (): undefined => {};

export class Grants {
  /** Resolves once the list has been read back. */
  readonly loaded: Promise<void>;
  readonly #byTab = new Map<number, Grant>();
  readonly #onChange: (tabId: number) => void;
  #groupIds: number[] = [];
  #grouping: Promise<unknown> = Promise.resolve();

  constructor(onChange: (tabId: number) => void) {
    this.#onChange = onChange;
    this.loaded = chrome.storage.session
      .get({ grants: [] as [number, Grant][], groupIds: [] as number[] })
      .then(({ grants, groupIds }) => {
        for (const [tabId, grant] of grants) this.#byTab.set(tabId, grant);
        this.#groupIds = groupIds;
      });
  }

  /** The oldest first. */
  get tabIds(): number[] {
    return [...this.#byTab.keys()];
  }

  of(tabId: number): Grant | undefined {
    return this.#byTab.get(tabId);
  }

  add(tabId: number, grant: Grant): void {
    this.#byTab.set(tabId, grant);
    this.#changed(tabId);
    // One at a time, or two new tabs would each make a group. A popup's window cannot hold one.
    if (grant === 'opened') this.#grouping = this.#grouping.then(() => this.#group(tabId)).catch(ignore);
  }

  remove(tabId: number): void {
    if (!this.#byTab.delete(tabId)) return;
    this.#changed(tabId);
    this.#grouping = this.#grouping.then(() => this.#ungroup(tabId)).catch(ignore);
  }

  #changed(tabId: number): void {
    this.#save();
    this.#onChange(tabId);
  }

  #save(): void {
    void chrome.storage.session.set({ grants: [...this.#byTab], groupIds: this.#groupIds });
  }

  async #group(tabId: number): Promise<void> {
    const { windowId } = await chrome.tabs.get(tabId);
    const member = (await chrome.tabs.query({ windowId })).find(({ groupId }) => this.#groupIds.includes(groupId));
    const place = member ? { groupId: member.groupId } : { createProperties: { windowId } };
    const groupId = await chrome.tabs.group({ tabIds: tabId, ...place });
    if (member) return;
    this.#groupIds.push(groupId);
    this.#save();
    await chrome.tabGroups.update(groupId, GROUP);
  }

  async #ungroup(tabId: number): Promise<void> {
    if (this.#groupIds.includes((await chrome.tabs.get(tabId)).groupId)) await chrome.tabs.ungroup(tabId);
  }
}
