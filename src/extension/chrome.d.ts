// The part of the browser's extension API that this folder uses.

interface ChromeEvent<Given extends unknown[]> {
  addListener(listener: (...given: Given) => void): void;
}

interface ChromeStorageArea {
  get<Items>(defaults: Items): Promise<Items>;
  set(items: object): Promise<void>;
}

interface ChromeTab {
  id: number;
  windowId: number;
  groupId: number;
  url: string;
  title: string;
}

interface ChromeDebuggee {
  tabId: number;
  sessionId?: string;
}

interface ChromeDownload {
  id: number;
  url: string;
  finalUrl: string;
  filename: string;
  state: 'in_progress' | 'interrupted' | 'complete';
}

declare const chrome: {
  action: {
    onClicked: ChromeEvent<[tab: ChromeTab]>;
    /** Null gives a tab the badge that all others have. */
    setBadgeText(details: { tabId?: number; text: string | null }): Promise<void>;
    setBadgeBackgroundColor(details: { tabId?: number; color: string }): Promise<void>;
    setTitle(details: { tabId?: number; title: string }): Promise<void>;
  };
  alarms: {
    onAlarm: ChromeEvent<[]>;
    create(details: { periodInMinutes: number }): Promise<void>;
  };
  debugger: {
    onEvent: ChromeEvent<[source: ChromeDebuggee, method: string, params: Record<string, unknown>]>;
    onDetach: ChromeEvent<[source: ChromeDebuggee, reason: 'target_closed' | 'canceled_by_user']>;
    attach(target: ChromeDebuggee, version: string): Promise<void>;
    detach(target: ChromeDebuggee): Promise<void>;
    getTargets(): Promise<{ id: string; tabId?: number; type: string }[]>;
    sendCommand(target: ChromeDebuggee, method: string, params?: object): Promise<unknown>;
  };
  downloads: {
    onChanged: ChromeEvent<[change: { id: number }]>;
    onCreated: ChromeEvent<[download: ChromeDownload]>;
    cancel(id: number): Promise<void>;
    search(query: { id: number }): Promise<ChromeDownload[]>;
  };
  runtime: {
    onStartup: ChromeEvent<[]>;
    getURL(path: string): string;
  };
  storage: { local: ChromeStorageArea; session: ChromeStorageArea };
  tabGroups: {
    update(id: number, change: { title: string; color: string }): Promise<unknown>;
  };
  tabs: {
    onRemoved: ChromeEvent<[tabId: number]>;
    onUpdated: ChromeEvent<[tabId: number, change: { status?: string }]>;
    create(details: { url: string; active: boolean }): Promise<ChromeTab>;
    get(id: number): Promise<ChromeTab>;
    group(details: { tabIds: number; groupId?: number; createProperties?: { windowId: number } }): Promise<number>;
    query(query: { windowId: number }): Promise<ChromeTab[]>;
    remove(id: number): Promise<void>;
    ungroup(id: number): Promise<void>;
    update(id: number, change: { active: boolean }): Promise<unknown>;
  };
  webNavigation: {
    onCommitted: ChromeEvent<[details: { tabId: number; frameId: number; url: string }]>;
    onCreatedNavigationTarget: ChromeEvent<[details: { sourceTabId: number; tabId: number; url: string }]>;
  };
  windows: {
    create(details: { url: string; focused: boolean }): Promise<{ tabs: [ChromeTab] }>;
  };
};

interface WorkerNavigator {
  userAgentData: { brands: { brand: string; version: string }[] };
}
