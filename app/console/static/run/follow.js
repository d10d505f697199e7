// Keeps a run and its events current. The server stores every event, so all that has to survive a
// dropped socket is the last `seq`.

import { get, post } from "../api.js";
import { coalesced, delay, poll, unlessPassing } from "../timing.js";

const CLOSED_AT_END = 1000;

export const hasEnded = (run) => ["succeeded", "failed", "cancelled"].includes(run.status);
export const isWorking = (run) => ["queued", "running"].includes(run.status);
export const dataOf = (events, type) => events.filter((each) => each.type === type).map((each) => each.data);

export class Follower {
  run = null;
  events = [];
  connected = true;
  onchange = () => {};
  ongone = () => {};
  #listening = false;

  constructor(id, signal) {
    this.path = `/api/runs/${id}`;
    this.signal = signal;
  }

  get seq() {
    return this.events.at(-1)?.seq ?? 0;
  }

  async start() {
    this.run = await get(this.path);
    while (this.seq < this.run.last_seq) {
      this.events.push(...(await get(`${this.path}/events`, { after: this.seq })).events);
    }
    this.#listen();
    // A descendant's spending, and the start of a step, make no event in this run.
    poll(2000, this.signal, async () => isWorking(this.run) && this.refresh());
  }

  refresh = coalesced(async () => {
    if (this.signal.aborted) return;
    await this.#fetch().catch(unlessPassing);
    this.#listen(); // A retry brings an ended run back.
    this.onchange();
  });

  async #fetch() {
    const run = await get(this.path);
    if (run.last_seq >= this.run.last_seq) this.run = run; // Answers may overtake each other.
  }

  async #listen() {
    if (this.#listening) return;
    this.#listening = true;
    let failures = 0;
    while (!this.signal.aborted && (!hasEnded(this.run) || this.seq < this.run.last_seq)) {
      const code = await this.#connect(() => (failures = 0)).catch(unlessPassing);
      if (this.signal.aborted) return;
      this.connected = code === CLOSED_AT_END;
      try {
        await this.#fetch();
      } catch (error) {
        if (error.status === 404) return this.ongone();
        this.connected = false;
      }
      this.onchange();
      if (!this.connected) await delay(Math.min(250 * 2 ** failures++, 5000));
    }
    this.#listening = false;
    if (!this.connected) {
      this.connected = true;
      this.onchange();
    }
  }

  /** Gives the code that the socket closed with. */
  async #connect(opened) {
    const { ticket } = await post(`${this.path}/ticket`);
    if (this.signal.aborted) return null;
    const socket = new WebSocket(
      `${location.origin.replace("http", "ws")}${this.path}/ws?after=${this.seq}&ticket=${ticket}`,
    );
    const leave = () => socket.close();
    this.signal.addEventListener("abort", leave);
    socket.onopen = () => {
      opened();
      this.connected = true;
      this.refresh();
    };
    socket.onmessage = ({ data }) => {
      this.events.push(JSON.parse(data));
      this.refresh();
    };
    const { code } = await new Promise((resolve) => (socket.onclose = resolve));
    this.signal.removeEventListener("abort", leave);
    return code;
  }
}
