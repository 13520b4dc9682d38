// The channel's JSON API. A call is repeated until the gateway takes it or refuses it; repeating one is always safe.

export class Refused extends Error {
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

export function newId() {
  // Not randomUUID, which a page served over plain HTTP lacks.
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");
}

export class Client {
  /** `base` is the channel's address, with its final slash. */
  constructor(base, token = "") {
    this.base = base;
    this.token = token;
    this.onConnection = () => {};
  }

  newVisitor() {
    return this.#call("visitors", {});
  }

  send(message) {
    return this.#call("messages", message);
  }

  read(query = {}) {
    return this.#call(`messages?${new URLSearchParams(query)}`);
  }

  async #call(path, body) {
    for (let failures = 0; ; failures++) {
      const answer = await this.#attempt(path, body).catch(() => null);
      // A refusal without our `error` is a proxy's, and says nothing about the token.
      const refused = answer && answer.status < 500 && answer.data.error;
      const reached = Boolean(answer?.status === 200 || refused);
      this.onConnection(reached);
      if (refused) throw new Refused(answer.status, answer.data.error);
      if (reached) return answer.data;
      await pause(Math.min(0.5 * 2 ** failures, 8) * (0.5 + Math.random()));
    }
  }

  async #attempt(path, body) {
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(), 35_000);
    try {
      const response = await fetch(this.base + path, {
        method: body ? "POST" : "GET",
        headers: { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" },
        body: body && JSON.stringify(body),
        signal: stop.signal,
      });
      return { status: response.status, data: await response.json() };
    } finally {
      clearTimeout(timer);
    }
  }
}
