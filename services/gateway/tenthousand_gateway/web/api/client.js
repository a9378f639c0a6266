// The gateway's client, for the browser game and for any other page. See docs/clients.md. It is
// served alone as /web/client.js, so it must import nothing. Its exports are public: only add to
// them.

const RETRY_FOR_MS = 45_000;
const REQUEST_TIMEOUT_MS = 20_000;
const MAX_RATE_LIMIT_WAIT_MS = 3_000; // for a longer wait, the refusal is passed on
const RETRY_STATUSES = [502, 503, 504];
const NEEDS_AN_ID = /^\/v1\/(tables|tables\/[^/]+\/commands|daily\/[^/]+\/practice)$/;

const SILENCE_TIMEOUT_MS = 11_000; // two missed heartbeats
const ANSWER_TIMEOUT_MS = 4_000; // for a command, and for a socket's handshake
const RESEND_MS = 500;
const MAX_COMMAND_BYTES = 16 * 1024;
const MAX_PAGE_SIZE = 100;

const PREFER_STREAM_MS = 300_000;
const MAX_STREAMS = 4; // a browser has six HTTP/1.1 connections to a host, for all its tabs
const PAUSE_MS = { visible: 2_000, hidden: 30_000 }; // for a stream that made room for another

/** For each gateway at which a stream worked and a socket did not, when to try a socket again. */
const streamFirstUntil = new Map();
/**
 * For each link that shares a socket, its transport, and what to call when the link closes.
 * @type {WeakMap<Following, {transport: typeof openSocket, closed: () => void}>}
 */
const sharing = new WeakMap();

/** A refusal, with a stable `code` and a `message` that a player can read. */
export class Problem extends Error {
  /**
   * @param {string} code
   * @param {string} detail
   * @param {{missing?: number | null, retry_after_ms?: number | null}} [extras]
   */
  constructor(code, detail, extras = {}) {
    super(detail);
    this.name = "Problem";
    this.code = code;
    this.missing = extras.missing ?? null;
    this.retry_after_ms = extras.retry_after_ms ?? null;
  }
}

/**
 * @typedef {object} Asking
 * @property {object} [body]
 * @property {string} [token]
 * @property {AbortSignal} [signal]
 * @property {(lost: boolean) => void} [reconnecting] True while an outage is being waited out.
 */

/**
 * One request, repeated through an outage. Gives the answer's JSON, or its text if it is not JSON.
 * @param {string} gateway Such as "https://dice.example".
 * @param {string} method
 * @param {string} path Such as "/v1/presets".
 * @param {Asking} [asking]
 * @returns {Promise<any>}
 */
export async function ask(gateway, method, path, { body, token, signal, reconnecting } = {}) {
  const root = rootOf(gateway);
  if (!path.startsWith("/")) throw new TypeError(`A path is like /v1/presets, not "${path}".`);
  // With an id, a request whose answer was lost does not count twice.
  if (NEEDS_AN_ID.test(path) && method.toUpperCase() === "POST") body = withId(body);
  /** @type {RequestInit} */
  const request = {
    method: method.toUpperCase(),
    headers: headersFor(token),
    body: body && JSON.stringify(body),
  };
  const giveUpAt = performance.now() + RETRY_FOR_MS;
  let failures = 0;
  try {
    for (; ; failures++) {
      signal?.throwIfAborted();
      const answer = await attempt(new Request(root + path, request));
      signal?.throwIfAborted();
      if (answer?.ok) return answer.isJson ? JSON.parse(answer.text) : answer.text;
      const isBrief =
        answer?.status === 429 && answer.waitMs <= MAX_RATE_LIMIT_WAIT_MS && failures < 3;
      if (answer && !isBrief && !isOutage(answer)) throw problemIn(answer);
      if (!answer && (await refusesThisOrigin(root))) {
        const detail = `The gateway's TENK_CORS_ORIGINS does not name ${globalThis.origin}.`;
        throw new Problem("origin_refused", detail);
      }
      if (performance.now() > giveUpAt) {
        throw new Problem("unavailable", "The game's server cannot be reached just now.");
      }
      if (!failures) reconnecting?.(true);
      const pauseMs = isBrief ? answer.waitMs : backOffMs(failures);
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
  } finally {
    if (failures) reconnecting?.(false);
  }
}

/**
 * The live tables that their hosts have listed, the newest first, from as many pages as it takes.
 * @param {string} gateway
 * @param {{phase?: PublicTable["phase"], limit?: number} & Pick<Asking, "signal" | "reconnecting">} [options]
 * @returns {Promise<PublicTable[]>}
 */
export async function listTables(gateway, { phase, limit = Infinity, ...asking } = {}) {
  const query = `limit=${Math.min(limit, MAX_PAGE_SIZE)}${phase ? `&phase=${phase}` : ""}`;
  // A table that is listed meanwhile moves the others down, so one may be on two pages.
  const tables = new Map();
  for (let offset = 0; offset !== null && tables.size < limit;) {
    const page = await ask(gateway, "GET", `/v1/tables?${query}&offset=${offset}`, asking);
    for (const table of page.tables) tables.set(table.id, table);
    offset = page.next;
  }
  return [...tables.values()].slice(0, limit);
}

/** @typedef {{message: string | null, closed: boolean}} Notice */

/**
 * @typedef {object} Following
 * @property {string | (() => string | undefined)} [token] Needed to send commands, or for a sealed table.
 * @property {(events: LogEvent[], catchingUp: boolean) => void} [update] The new events, which may be none. `catchingUp` is true for a connection's first.
 * @property {(lost: boolean) => void} [reconnecting] True while the table cannot be reached.
 * @property {(problem: Problem) => void} [refused] The table cannot be followed, and the link has closed.
 * @property {() => void} [rewound] The server was restored from a backup, so the events begin again.
 * @property {(notice: Notice) => void} [notice] The operators' notice, once it is known and when it changes.
 * @property {boolean} [history] If false, the link starts at the present, and `events` stays empty.
 */

/**
 * A connection to a table, kept open: it gets every event once, and repeats a command until it is
 * answered. It is a WebSocket, or a stream of server-sent events where a socket gets no answer.
 */
export class TableLink {
  /** The latest view. It is empty until the first `update`. */
  view = /** @type {View} */ ({});
  /** The whole log. @type {LogEvent[]} */
  events = [];
  /** The seats with a live connection. @type {number[] | null} */
  present = null;
  /** In a lobby whose host is away, the server's time from which `claim_host` may be sent. @type {string | null} */
  claimHostFrom = null;
  clock = new ServerClock();

  #connection;
  /** @type {(id: string, frame: string) => void} */
  #write = () => {};
  /** @type {Map<string, {frame: string, resolve: (view: View) => void, reject: (problem: Problem) => void}>} */
  #unanswered = new Map();
  /** Where a link with no history resumes. @type {{after?: number, hash?: string}} */
  #position = {};
  #name = newId();
  #root;
  #following;

  /**
   * @param {string} gateway Such as "https://dice.example".
   * @param {string} id The table's id, which is not its code.
   * @param {Following} [following]
   */
  constructor(gateway, id, following = {}) {
    if (!/^[a-z0-9-]{1,32}$/.test(id ?? "")) {
      throw new Problem("not_found", `There is no table with the id "${id}".`);
    }
    this.id = id;
    this.#root = rootOf(gateway);
    this.#following = following;
    const shared = sharing.get(following);
    // A shared socket notices silence itself, and one table may wait long behind the others.
    this.#connection = new Connection(() => this.#connect(), following, !shared);
    const { closed } = this.#connection;
    closed.addEventListener("abort", () => {
      for (const id of this.#unanswered.keys()) this.#take(id)?.reject(closed.reason);
      shared?.closed();
    });
    if (!shared) this.#connection.watchDevice();
    this.#connect();
  }

  get connected() {
    return this.#connection.isUp;
  }

  /** Whether a command has not been answered yet. */
  get waiting() {
    return this.#unanswered.size > 0;
  }

  /**
   * Gives the view once the command is accepted, or rejects with a `Problem`. The link chooses its id.
   * @param {Command} command
   * @returns {Promise<View>}
   */
  send(command) {
    return new Promise((resolve, reject) => {
      this.#connection.closed.throwIfAborted();
      const id = newId();
      const table_id = sharing.has(this.#following) ? this.id : undefined;
      const frame = JSON.stringify({ ...command, id, table_id });
      // Check the size here: the gateway's refusal would carry no id, so the command would hang.
      if (new Blob([frame]).size > MAX_COMMAND_BYTES) {
        throw new Problem("too_large", `A command is at most ${MAX_COMMAND_BYTES} bytes.`);
      }
      this.#unanswered.set(id, { frame, resolve, reject });
      this.#transmit(id);
    });
  }

  /**
   * Closes the link for good. A command that is still unanswered may or may not have been applied.
   */
  close() {
    this.#connection.close(new Problem("closed", "The link to the table is closed."));
  }

  /** @param {string} id */
  #transmit(id) {
    const waiting = this.#unanswered.get(id);
    if (!waiting || !this.connected) return;
    this.#write(id, waiting.frame);
    this.#connection.allow(ANSWER_TIMEOUT_MS);
  }

  #connect() {
    const shared = sharing.get(this.#following);
    if (shared) return this.#open(shared.transport, null);
    const byStream = performance.now() < streamFirstUntil.get(this.#root);
    const [first, second] = byStream ? [openStream, openSocket] : [openSocket, openStream];
    this.#open(first, () => this.#open(second, null));
  }

  /** @param {typeof openSocket} transport @param {(() => void) | null} tryOther */
  #open(transport, tryOther) {
    const [bySocket, byStream] = [transport === openSocket, transport === openStream];
    const connection = this.#connection;
    const signal = connection.begin(bySocket ? ANSWER_TIMEOUT_MS : SILENCE_TIMEOUT_MS, tryOther);
    if (byStream) makeRoomForStreams(this.#root, this.#name, signal, () => connection.pause());
    this.#write = transport({
      url: `${this.#root}/v1/tables/${this.id}`,
      token: tokenIn(this.#following),
      signal,
      hello: () => {
        connection.awaitNotice();
        return this.#resumesFrom();
      },
      opened: () => connection.allow(SILENCE_TIMEOUT_MS),
      heard: (frame) => {
        if (!tryOther && !this.connected && (bySocket || byStream)) {
          streamFirstUntil.set(this.#root, byStream ? performance.now() + PREFER_STREAM_MS : 0);
        }
        connection.heard();
        this.#onFrame(frame);
      },
      lost: () => signal.aborted || connection.lost(),
    });
  }

  #resumesFrom() {
    if (this.#following.history === false) return this.#position;
    return { after: this.events.length, hash: this.events.at(-1)?.hash };
  }

  /** @param {Frame} frame */
  #onFrame(frame) {
    if (frame.type === "update") {
      this.#update(frame);
    } else if (frame.type === "notice") {
      this.#connection.setNotice(frame);
    } else if (frame.type === "presence") {
      this.#connection.stopAwaitingNotice(); // after a hello, any notice comes before presence
      this.present = frame.seats;
      this.claimHostFrom = frame.claim_host_from ?? null;
      this.#following.update?.([], false);
    } else if (frame.type === "refused") {
      const problem = new Problem(frame.code, frame.detail, frame);
      if (frame.command) this.#refusedCommand(frame.command, problem);
      else if (!this.connected) this.#refusedHello(problem);
    }
  }

  /** @param {Frame & {type: "update"}} frame */
  #update({ events, table, command }) {
    const catchingUp = !this.connected;
    this.view = table;
    if (this.#following.history !== false) this.events = this.events.concat(events);
    this.#position = { after: table.seq, hash: events.at(-1)?.hash ?? this.#position.hash };
    this.#connection.established();
    if (catchingUp) {
      this.clock.restart(table.now);
      for (const id of this.#unanswered.keys()) this.#transmit(id);
    }
    this.clock.hear(table.now);
    if (command) this.#take(command)?.resolve(table);
    this.#connection.setCutOff(false);
    this.#following.update?.(events, catchingUp);
  }

  /** @param {string} id @param {Problem} problem */
  #refusedCommand(id, problem) {
    const waitMs = problem.retry_after_ms ?? 0;
    const isAway = problem.code === "unavailable";
    const isTemporary =
      isAway || (problem.code === "rate_limited" && waitMs <= MAX_RATE_LIMIT_WAIT_MS);
    if (isTemporary) setTimeout(() => this.#transmit(id), Math.max(RESEND_MS, waitMs));
    else this.#take(id)?.reject(problem);
    this.#connection.setCutOff(isAway);
  }

  /** @param {Problem} problem */
  #refusedHello(problem) {
    if (problem.code !== "invalid" || !this.#resumesFrom().after) {
      return this.#connection.refused(problem);
    }
    this.events = [];
    this.#position = {};
    this.#following.rewound?.();
  }

  /** @param {string} id */
  #take(id) {
    const waiting = this.#unanswered.get(id);
    this.#unanswered.delete(id);
    return waiting;
  }
}

/**
 * @typedef {object} Listening
 * @property {Following["token"]} [token] Needed for commands, sealed tables, `seated` and `yourTurn`.
 * @property {(table: string) => void} [seated] The guest has a new seat, at the table with this id.
 * @property {(table: string) => void} [yourTurn] The table with this id waits for the guest's move.
 * @property {() => void} [opened] The socket is up, for the first time or again. A seat taken before now gets no `seated`.
 * @property {(lost: boolean) => void} [reconnecting] True while the gateway cannot be reached.
 * @property {(problem: Problem) => void} [refused] The token was refused, and the socket has closed.
 * @property {Following["notice"]} [notice] The operators' notice, once it is known and when it changes.
 */

/** One WebSocket, kept open, for the links to many tables and for its guest's own news. */
export class ManyTables {
  /** @type {Map<string, TableLink>} */
  #links = new Map();
  /**
   * A channel for each link that is connecting or connected.
   * @type {Map<string, {follow: () => void, heard: (frame: Frame) => void, lost: () => void}>}
   */
  #channels = new Map();
  #connection;
  /** @type {(id: string, frame: string) => void} */
  #write = () => {};
  #root;
  #listening;

  /**
   * @param {string} gateway Such as "https://dice.example".
   * @param {Listening} [listening]
   */
  constructor(gateway, listening = {}) {
    this.#root = rootOf(gateway);
    this.#listening = listening;
    this.#connection = new Connection(() => this.#connect(), listening, true);
    this.#connection.closed.addEventListener("abort", () => {
      for (const link of this.#links.values()) link.close();
    });
    this.#connection.watchDevice();
    this.#connect();
  }

  get connected() {
    return this.#connection.isUp;
  }

  /**
   * A link to a table, over this socket. Close it to stop following. Any earlier link to that table
   * is closed. With `present: false`, the guest does not count as connected to the table.
   * @param {string} id
   * @param {Omit<Following, "token" | "notice"> & {present?: boolean}} [following]
   */
  follow(id, { present = true, ...following } = {}) {
    this.#connection.closed.throwIfAborted();
    this.#links.get(id)?.close();
    sharing.set(following, {
      transport: (connection) => this.#openChannel(id, present, connection),
      closed: () => this.#links.delete(id),
    });
    const link = new TableLink(this.#root, id, following);
    this.#links.set(id, link);
    return link;
  }

  /** Closes the socket and all its links for good. */
  close() {
    this.#connection.close(new Problem("closed", "The socket is closed."));
  }

  /**
   * @param {string} table_id @param {boolean} present
   * @param {Parameters<typeof openSocket>[0]} connection
   * @returns {ReturnType<typeof openSocket>}
   */
  #openChannel(table_id, present, { signal, hello, heard, lost }) {
    const id = newId();
    let isAnswered = false;
    /** @param {object} frame */
    const send = (frame) => {
      if (this.connected) this.#write(id, JSON.stringify({ ...frame, table_id }));
    };
    const follow = () => send({ type: "follow", id, present, ...hello() });
    this.#channels.set(table_id, {
      follow,
      heard(frame) {
        const isAnswer = "command" in frame && frame.command === id;
        isAnswered ||= isAnswer;
        // Until the answer, the table's frames belong to an earlier `follow`.
        if (isAnswered) heard(isAnswer ? { ...frame, command: null } : frame);
        if (isAnswer && frame.type === "refused") lost();
      },
      lost,
    });
    signal.onabort = () => {
      this.#channels.delete(table_id);
      send({ type: "unfollow" });
    };
    follow();
    return (command, frame) => this.#write(command, frame);
  }

  #connect() {
    const connection = this.#connection;
    const signal = connection.begin(ANSWER_TIMEOUT_MS, null);
    connection.awaitNotice();
    this.#write = openSocket({
      url: `${this.#root}/v1`,
      token: tokenIn(this.#listening),
      signal,
      hello: () => ({}),
      opened: () => connection.allow(SILENCE_TIMEOUT_MS),
      heard: (frame) => {
        connection.heard();
        this.#onFrame(/** @type {SocketFrame} */ (frame), signal);
      },
      lost: () => signal.aborted || connection.lost(),
    });
  }

  /** @param {SocketFrame} frame @param {AbortSignal} signal */
  #onFrame(frame, signal) {
    if (frame.type === "seated") this.#listening.seated?.(frame.table_id);
    else if (frame.type === "your_turn") this.#listening.yourTurn?.(frame.table_id);
    else if (frame.type === "notice") this.#connection.setNotice(frame);
    else if (frame.table_id) this.#channels.get(frame.table_id)?.heard(frame);
    else if (this.connected) return;
    else if (frame.type === "heartbeat") this.#accepted(signal);
    else if (frame.type === "refused") {
      this.#connection.refused(new Problem(frame.code, frame.detail, frame));
    }
  }

  /** @param {AbortSignal} signal */
  #accepted(signal) {
    this.#connection.established();
    for (const channel of this.#channels.values()) channel.follow();
    signal.addEventListener("abort", () => {
      for (const channel of [...this.#channels.values()]) channel.lost();
    });
    this.#connection.stopAwaitingNotice(); // any notice comes before the first heartbeat
    this.#connection.setCutOff(false);
    this.#listening.opened?.();
  }
}

/** One socket or stream at a time. Whenever that is lost or falls silent, it connects again. */
class Connection {
  isUp = false;

  /** Aborting it closes the present socket or stream. */
  #attempt = new AbortController();
  /** Set until the gateway is heard, if the other transport is still to be tried. @type {(() => void) | null} */
  #tryOther = null;
  #cutOff = false;
  /** @type {Notice | null} */
  #notice = null;
  #awaitsNotice = false;
  #failures = 0;
  #timer = 0;
  #closing = new AbortController();
  #connect;
  #callbacks;
  #timesOut;

  /**
   * @param {() => void} connect
   * @param {Pick<Following, "reconnecting" | "refused" | "notice">} callbacks
   * @param {boolean} timesOut
   */
  constructor(connect, callbacks, timesOut) {
    this.#connect = connect;
    this.#callbacks = callbacks;
    this.#timesOut = timesOut;
  }

  /** Aborted, with a `Problem` as its reason, once this has closed for good. */
  get closed() {
    return this.#closing.signal;
  }

  /** Reconnects on waking, when a phone's socket looks open but is dead. */
  watchDevice() {
    const options = { signal: this.closed };
    // A web worker has no document, hence the optional chaining.
    const wake = () => globalThis.document?.hidden || this.#connect();
    globalThis.document?.addEventListener("visibilitychange", wake, options);
    globalThis.addEventListener?.("online", wake, options);
    globalThis.addEventListener?.("offline", () => this.lost(), options);
  }

  /**
   * Ends the present attempt, and gives the signal of the next.
   * @param {number} allowedMs @param {(() => void) | null} tryOther
   */
  begin(allowedMs, tryOther) {
    this.#disconnect();
    this.#tryOther = tryOther;
    this.allow(allowedMs);
    return (this.#attempt = new AbortController()).signal;
  }

  /** The connection counts as lost unless it is heard from within this time. @param {number} ms */
  allow(ms) {
    if (this.#timesOut) this.#after(ms, () => this.lost());
  }

  heard() {
    this.#tryOther = null;
    this.allow(SILENCE_TIMEOUT_MS);
  }

  established() {
    this.isUp = true;
    this.#failures = 0;
  }

  lost() {
    if (this.#tryOther) return this.#tryOther();
    this.#disconnect();
    this.#after(backOffMs(this.#failures++), this.#connect);
    this.setCutOff(true);
  }

  pause() {
    this.#disconnect();
    this.#after(PAUSE_MS[globalThis.document?.visibilityState ?? "visible"], this.#connect);
  }

  /**
   * The gateway closes the connection next, so doing nothing here leads to a reconnect.
   * @param {Problem} problem
   */
  refused(problem) {
    if (problem.code === "unavailable" || problem.code === "rate_limited") return;
    this.close(problem);
    if (!this.#callbacks.refused) throw problem; // to the console, since nobody is listening
    this.#callbacks.refused(problem);
  }

  /** @param {Problem} problem */
  close(problem) {
    this.isUp = false;
    this.#closing.abort(problem);
    this.#disconnect();
    this.setCutOff(false);
  }

  /** @param {boolean} lost */
  setCutOff(lost) {
    if (lost === this.#cutOff) return;
    this.#cutOff = lost;
    this.#callbacks.reconnecting?.(lost);
  }

  awaitNotice() {
    this.#awaitsNotice = true;
  }

  stopAwaitingNotice() {
    if (this.#awaitsNotice) this.setNotice({ message: null, closed: false });
  }

  /** @param {Notice} notice */
  setNotice({ message, closed }) {
    this.#awaitsNotice = false;
    if (message === this.#notice?.message && closed === this.#notice.closed) return;
    this.#notice = { message, closed };
    this.#callbacks.notice?.({ message, closed });
  }

  #disconnect() {
    clearTimeout(this.#timer);
    this.isUp = false;
    this.#tryOther = null;
    this.#attempt.abort();
  }

  /** @param {number} ms @param {() => void} then */
  #after(ms, then) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(then, ms);
  }
}

/**
 * Each transport returns a function that sends a command, and closes when `signal` is aborted.
 * @param {object} connection
 * @param {string} connection.url The path that `/socket` or `/frames` follows.
 * @param {string | undefined} connection.token
 * @param {AbortSignal} connection.signal
 * @param {() => {after?: number, hash?: string}} connection.hello Gives the position to resume from.
 * @param {() => void} connection.opened
 * @param {(frame: Frame) => void} connection.heard
 * @param {() => void} connection.lost
 * @returns {(id: string, frame: string) => void}
 */
function openSocket({ url, token, signal, hello, opened, heard, lost }) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/socket`);
  socket.onopen = () => {
    socket.send(JSON.stringify({ type: "hello", token, ...hello() }));
    opened();
  };
  socket.onmessage = ({ data }) => signal.aborted || heard(JSON.parse(data));
  socket.onclose = lost;
  // Close it even while it connects, because a browser holds later sockets back until then.
  signal.onabort = () => socket.close();
  return (_, frame) => socket.send(frame);
}

/**
 * The socket's frames as server-sent events, with commands sent by POST. Events come only from the
 * stream, so a command's answer is passed on once the stream has caught up with it.
 * @type {typeof openSocket}
 */
function openStream({ url, token, signal, hello, heard, lost }) {
  // EventSource cannot send a token. Without "no-store", Chromium queues requests for one URL.
  /** @type {RequestInit} */
  const request = { headers: headersFor(token), signal, cache: "no-store" };
  let table = /** @type {View} */ ({});
  let onUpdate = () => {};
  let sending = Promise.resolve();

  /** In a microtask of its own, an error in the page's code cannot pass for a lost connection. */
  const pass = (/** @type {Frame} */ frame) => queueMicrotask(() => signal.aborted || heard(frame));

  /** @param {Response} response @param {string | null} command */
  async function refuse(response, command) {
    const { status } = response;
    const problem = problemIn({ status, text: await response.text() });
    // A proxy's own page is an outage, unless it turns one command down.
    if (problem.code === "unknown" && (!command || RETRY_STATUSES.includes(status))) throw problem;
    pass(/** @type {Frame} */ ({ ...problem, type: "refused", command, detail: problem.message }));
  }

  /** @returns {Promise<void>} */
  async function read() {
    const { after, hash } = hello();
    const query = after === undefined ? "" : `after=${after}${hash ? `&hash=${hash}` : ""}`;
    const response = await fetch(`${url}/frames?${query}`, request);
    // An older gateway lacks the route. An unknown table is refused in a frame.
    if (response.status === 404) return;
    if (!response.ok) return refuse(response, null);
    let renews = false;
    for await (const line of linesOf(response)) {
      renews ||= line === ": renew";
      if (!line.startsWith("data: ")) continue;
      const frame = JSON.parse(line.slice(6));
      pass(frame);
      if (frame.type !== "update") continue;
      table = frame.table;
      onUpdate();
    }
    if (renews) return read();
  }

  /** @param {string} command @param {string} body */
  async function post(command, body) {
    const timer = setTimeout(lost, SILENCE_TIMEOUT_MS);
    try {
      const response = await fetch(`${url}/commands`, { ...request, method: "POST", body });
      if (!response.ok) return await refuse(response, command);
      const { seq } = (await response.json()).table;
      while (table.seq < seq) await new Promise((resolve) => (onUpdate = () => resolve(null)));
      pass({ type: "update", events: [], table, command });
    } finally {
      clearTimeout(timer);
    }
  }

  read().then(lost, lost);
  signal.onabort = () => {
    table = { ...table, seq: Infinity }; // ends a command's wait, and so clears its timer
    onUpdate();
  };
  // One at a time, so that commands take effect in order, as on a socket.
  return (id, frame) => void (sending = sending.then(() => post(id, frame)).catch(lost));
}

/** @param {Response} response */
async function* linesOf({ body }) {
  // Safari cannot iterate over a stream, so use its reader.
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; (chunk = (await reader?.read())?.value) !== undefined;) {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield* lines;
  }
}

/**
 * Tells the other links of this origin, in any tab, that one more has a stream. Each pauses once
 * `MAX_STREAMS` others have begun since it did, so connections are always left for requests.
 * @param {string} root @param {string} link @param {AbortSignal} signal @param {() => void} pause
 */
function makeRoomForStreams(root, link, signal, pause) {
  const channel = new BroadcastChannel(`tenk.streams ${root}`);
  const newer = new Set();
  channel.onmessage = ({ data }) => newer.add(data).size < MAX_STREAMS || pause();
  channel.postMessage(link);
  signal.addEventListener("abort", () => channel.close());
}

/** The server's time. The device's own clock may be wrong by any amount, so it is never read. */
export class ServerClock {
  #offsetMs = -Infinity;

  /**
   * Takes a time from the server. Messages arrive late, so the largest offset is the most accurate.
   * @param {string} now
   */
  hear(now) {
    this.#offsetMs = Math.max(this.#offsetMs, Date.parse(now) - performance.now());
  }

  /**
   * Starts again for a new connection: the server may differ, and a phone's timer stops while it
   * sleeps.
   * @param {string} now
   */
  restart(now) {
    this.#offsetMs = -Infinity;
    this.hear(now);
  }

  /** @param {string} time */
  msUntil(time) {
    return Date.parse(time) - performance.now() - this.#offsetMs;
  }
}

/** @param {string} gateway */
function rootOf(gateway) {
  if (!/^https?:\/\/[^/]/i.test(gateway)) {
    throw new TypeError(`"${gateway}" is not an address like http://HOST:PORT.`);
  }
  const { origin, pathname } = new URL(gateway);
  return origin + pathname.replace(/\/+$/, "");
}

/** @param {Pick<Following, "token">} options */
function tokenIn({ token }) {
  return typeof token === "function" ? token() : token;
}

/** @param {string | undefined} token @returns {HeadersInit} */
function headersFor(token) {
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** `crypto.randomUUID` is missing over plain HTTP. */
function newId() {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

/** @param {{id?: string}} [body] */
function withId(body) {
  return { ...body, id: body?.id ?? newId() };
}

/** Jitter stops all clients from reconnecting at once. @param {number} failures */
function backOffMs(failures) {
  return Math.min(3000, 250 * 2 ** failures) * (0.75 + Math.random() / 2);
}

/** Null if no answer came. @param {Request} request */
async function attempt(request) {
  try {
    const response = await fetch(request, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    const { ok, status, headers } = response;
    const waitMs = 1000 * Number(headers.get("retry-after") ?? 1);
    const text = await response.text();
    const isJson = text !== "" && headers.get("content-type")?.split(";")[0] === "application/json";
    return { ok, status, waitMs, isJson, text };
  } catch {
    return null;
  }
}

/**
 * A CORS refusal looks like an outage. Any origin may fetch this module, which tells them apart.
 * @param {string} root
 */
async function refusesThisOrigin(root) {
  if (!globalThis.origin || globalThis.origin === new URL(root).origin) return false;
  const isUp = async () =>
    (await attempt(new Request(`${root}/web/client.js`, { method: "HEAD" })))?.ok;
  return (await isUp()) && !(await attempt(new Request(`${root}/healthz`))) && isUp();
}

/** Maintenance may last for hours, so it is not waited out. @param {{status: number, text: string}} answer */
function isOutage(answer) {
  return RETRY_STATUSES.includes(answer.status) && problemIn(answer).code !== "maintenance";
}

/** @param {{status: number, text: string}} answer */
function problemIn({ status, text }) {
  try {
    const { code, detail, ...extras } = JSON.parse(text);
    if (code && detail) return new Problem(code, detail, extras);
  } catch {
    // A proxy answered, with a page of its own.
  }
  return new Problem("unknown", `The server answered with error ${status}.`);
}
