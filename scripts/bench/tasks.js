// Whole tasks, done by a scripted agent that takes no snapshot that it can do without.
import { setTimeout as sleep } from 'node:timers/promises';
import { Refused } from './compare.js';
import { countTokens } from './peers.js';

/** Stands for a model's turn, and gives a tool that doesn't wait for the page time to catch up. It is not counted. */
const PAUSE_MS = 500;
/** Agents' shells cut longer output. The agent finds what it needs in it all the same. */
const REPLY_LIMIT_TOKENS = 8000;
const MAX_LOOKS = 3;

const CONTROL = /\b(?:link|button|\w+box|menuitem|tab) "((?:[^"\\\n]|\\.)*)"(?: \[[^\]\n]*\])*? \[[^\]\n]*\bref=(\w+)/g;

/** The ref of the first control whose name starts so, after any icon. @param {string} text @param {string} name */
const refIn = (text, name) =>
  [...text.matchAll(CONTROL)].find(([, its = '']) => its.replace(/^[^\p{L}\p{N}]+/u, '').startsWith(name))?.[2];

export class Agent {
  cost = { calls: 0, tokens: 0, ms: 0 };
  #tool;
  /** A control may come from any reply about this page, the latest first, but text only from after the last action. */
  #shown = { onThisPage: '', sinceAction: '' };

  /** @param {import('./compare.js').Tool} tool */
  constructor(tool) {
    this.#tool = tool;
  }

  /** @param {import('./compare.js').Reply} reply */
  #read({ text, ms }) {
    this.cost.calls++;
    this.cost.tokens += Math.min(countTokens(text), REPLY_LIMIT_TOKENS);
    this.cost.ms += ms;
    this.#shown.onThisPage = text + this.#shown.onThisPage;
    this.#shown.sinceAction += text;
  }

  /** @param {() => unknown} find @param {string | RegExp} what @param {string} flag */
  async #lookFor(find, what, flag) {
    for (let looks = 0; !find(); looks++) {
      if (looks === MAX_LOOKS) throw new Error(`It never showed ${what}.`);
      await sleep(PAUSE_MS);
      this.#read(await this.#tool.look(flag));
    }
    return find();
  }

  /** @param {string} name */
  async #refOf(name) {
    return `@${await this.#lookFor(() => refIn(this.#shown.onThisPage, name), name, '-i')}`;
  }

  /** @param {string[]} words */
  async act(...words) {
    this.#shown.sinceAction = '';
    this.#read(await this.#tool.call(...words));
  }

  /** @param {string} path */
  open(path) {
    this.#shown.onThisPage = '';
    return this.act('open', this.#tool.environment.origin + path);
  }

  /** A ref that is refused costs its call and a new look. @param {string} verb @param {string} name @param {string[]} rest */
  async use(verb, name, ...rest) {
    try {
      await this.act(verb, await this.#refOf(name), ...rest);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      this.#shown.onThisPage = '';
      this.#read(error.reply);
      await this.act(verb, await this.#refOf(name), ...rest);
    }
  }

  /** Clicks a control that leads to another page. @param {string} name */
  async follow(name) {
    const ref = await this.#refOf(name);
    this.#shown.onThisPage = '';
    await this.act('click', ref);
  }

  /** @param {RegExp} text */
  see(text) {
    return this.#lookFor(() => text.test(this.#shown.sinceAction), text, '-c');
  }
}

/** @type {Record<string, (agent: Agent) => Promise<void>>} */
export const TASKS = {
  async 'Sign up'(agent) {
    await agent.open('/admin/login.html');
    await agent.follow('Create an Account');
    const fields = { 'First Name': 'Ada', 'Email Address': 'ada@example.com', Password: 'a long passphrase' };
    for (const [name, value] of Object.entries(fields)) await agent.use('fill', name, value);
    await agent.follow('Register Account');
    await agent.see(/Welcome Back/);
  },
  async 'Filter a table'(agent) {
    await agent.open('/admin/index.html');
    await agent.follow('Tables');
    await agent.use('fill', 'Search:', 'Zorita');
    await agent.see(/\$115,000/);
    await agent.use('click', 'Douglas McGee');
    await agent.use('click', 'Logout');
    await agent.see(/Ready to Leave/);
  },
  async 'Keep a to-do list'(agent) {
    await agent.open('/todo/examples/react/index.html');
    for (const [index, item] of ['bread', 'rice', 'salt'].entries()) {
      await agent.use('fill', 'What needs to be done', item);
      await agent.act('press', 'Enter');
      await agent.see(new RegExp(`\\b${index + 1}\\b.{0,40}items? left`, 's'));
    }
    await agent.use('click', 'Completed');
  },
  async 'Tick off a list'(agent) {
    await agent.open('/todo/examples/vanillajs/index.html');
    for (const item of ['bread', 'rice']) {
      await agent.use('fill', 'What needs to be done', item);
      await agent.act('press', 'Enter');
    }
    await agent.use('click', 'Active');
    // Its label is not displayed, so only Playwright has a name for it.
    await agent.act('click', '#toggle-all');
    await agent.use('click', 'Clear completed (2)');
  },
  async 'Work through tickets'(agent) {
    await agent.open('/tickets');
    for (const id of [103, 107]) {
      await agent.use('click', `Star ${id}`);
      await agent.see(new RegExp(`Unstar ${id}`));
    }
    for (const [index, title] of ['Login 102', 'Password 105'].entries()) {
      await agent.use('click', title);
      await agent.use('click', 'Mark as solved');
      await agent.see(new RegExp(`${index + 1} solved`));
    }
    await agent.use('click', 'Solved tickets');
    await agent.see(/Password 105/);
  },
  async 'Look something up'(agent) {
    await agent.open('/python/index.html');
    await agent.follow('Library Reference');
    await agent.follow('Built-in Types');
    await agent.use('click', 'Truth Value Testing');
    await agent.see(/Any object can be tested for truth value/);
  },
};
