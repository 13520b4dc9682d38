// One chat: its messages and the box to write in. Text only ever becomes text nodes.
import { Refused, newId, pause } from "./client.js";
import { WORDS } from "./words.js";

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function button(className, label, onclick) {
  return element("button", { type: "button", className, onclick }, label);
}

/** A request or a ticket. Its look comes from the message's `reference`, which no text can forge. */
function itemLines(text, heading) {
  const lines = text.slice(heading.length).split("\n");
  const paragraphs = lines.map((line) => element("p", { className: line.startsWith("· ") ? "listed" : "" }, line));
  paragraphs[0].prepend(element("b", { className: "chat-reference" }, heading));
  return paragraphs;
}

export class Chat {
  /** Every message so far, oldest first. */
  messages = [];
  #cursor = 0;
  #quoting = null;
  #scrolledTo = 0;
  #rows = new Map();
  /** What stands in place of a decided request's buttons, by its id. */
  #outcomes = new Map();
  #sending = Promise.resolve();

  /** `wait` is how long one poll may hold a connection. `onMessages` hears of each new batch. */
  constructor(root, client, { locale, empty, wait = 25, onMessages = () => {} }) {
    const words = WORDS[locale];
    Object.assign(this, { client, locale, words, wait, onMessages });
    this.earlier = Object.assign(button("chat-earlier", words.earlier), { hidden: true });
    this.list = element("ol", { className: "chat-list" });
    this.unsent = element("ol", { className: "chat-list" });
    const hint = element("p", { className: "chat-empty" }, empty ?? words.empty);
    const content = element("div", {}, this.earlier, this.list, this.unsent, hint);
    this.log = element("div", { className: "chat-log", tabIndex: 0 }, content);
    this.log.setAttribute("role", "log");
    this.notice = element("p", { className: "chat-notice" });
    this.notice.setAttribute("role", "status");
    this.quoteBar = element("div", { className: "chat-quoting" });
    this.input = element("textarea", { rows: 1, maxLength: 4000, placeholder: words.placeholder });
    this.input.setAttribute("aria-label", words.placeholder);
    this.input.onkeydown = (event) => {
      // An input method uses Enter to pick a word. Safari tells of that only by the code 229.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      this.#submit();
    };
    this.sendButton = button("chat-send", words.send, () => this.#submit());
    const composer = element("div", { className: "chat-composer" }, this.input, this.sendButton);
    root.classList.add("chat");
    root.append(this.log, this.notice, this.quoteBar, composer);
    new ResizeObserver(() => this.#isFollowing() && this.#revealLatest()).observe(this.log);
    client.onConnection = (reached) => {
      if (!reached) this.notice.textContent = words.offline;
      else if (this.notice.textContent === words.offline) this.notice.textContent = "";
    };
  }

  /** Show the chat and keep it up to date. It ends only by throwing Refused. */
  async follow() {
    let page = await this.client.read();
    this.#offerEarlier(page.earlier);
    for (;;) {
      this.#cursor = page.cursor;
      this.#show(page.messages);
      // A browser has six connections for a site, so a tab in the background holds none.
      if (document.hidden) await pause(3);
      page = await this.client.read({ after: this.#cursor, wait: document.hidden ? 0 : this.wait });
    }
  }

  /** Send `text`, quoting a message if one is given. Messages leave in the order in which they were written. */
  say(text, quoted = null) {
    const message = { id: newId(), text, quote: quoted?.id, seen: this.#cursor };
    const row = this.#row({ author: "user", text, quote: quoted && { excerpt: quoted.text } });
    this.#rows.set(`user/${message.id}`, row);
    this.unsent.append(row);
    this.notice.textContent = "";
    this.log.scrollTop = 0;
    this.#sending = this.#sending.then(async () => {
      try {
        await this.client.send(message);
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        row.remove();
        this.input.value = [this.input.value, text].filter(Boolean).join("\n");
        this.#quote(quoted);
        this.notice.textContent = error.status === 403 ? this.words.signedOut : this.words.refused + error.message;
      }
    });
  }

  signOut() {
    this.notice.textContent = this.words.signedOut;
    this.input.readOnly = this.sendButton.disabled = true;
  }

  #submit() {
    // Half a surrogate pair, as pasting past the limit leaves, is not valid in JSON text.
    const text = new TextDecoder().decode(new TextEncoder().encode(this.input.value.trim()));
    if (!text || this.input.readOnly) return;
    this.say(text, this.#quoting);
    this.input.value = "";
    this.#quote(null);
  }

  #quote(message) {
    this.#quoting = message;
    this.quoteBar.replaceChildren();
    if (!message) return;
    const remove = button("", "×", () => this.#quote(null));
    remove.setAttribute("aria-label", this.words.unquote);
    this.quoteBar.append(element("span", {}, message.text), remove);
    this.input.focus();
  }

  #show(messages, { older = false } = {}) {
    for (const { closes, text } of messages.filter((m) => m.closes)) {
      this.#outcomes.set(closes, text);
      this.#rows.get(`gateway/${closes}`)?.querySelector(".chat-choices")?.replaceChildren(text);
    }
    const fresh = messages.filter((m) => !m.closes && this.#rows.get(`${m.author}/${m.id}`)?.parentNode !== this.list);
    if (!fresh.length) return;
    const following = !older && this.#isFollowing();
    const rows = fresh.map((message) => {
      const key = `${message.author}/${message.id}`;
      this.#rows.get(key)?.remove();
      return this.#rows.set(key, this.#row(message)).get(key);
    });
    this.list[older ? "prepend" : "append"](...rows);
    this.messages[older ? "unshift" : "push"](...fresh);
    if (following) this.#revealLatest();
    if (!older) this.onMessages(fresh);
  }

  /** The reader has not scrolled back. The log is reversed, so 0 is its end. */
  #isFollowing() {
    return this.log.scrollTop > this.#scrolledTo - 24;
  }

  /** A message taller than the log shows its start, where a request has its amount. */
  #revealLatest() {
    const top = (part) => part.getBoundingClientRect().top;
    this.log.scrollTop = 0;
    if (this.list.lastChild) this.log.scrollTop = Math.min(0, top(this.list.lastChild) - top(this.log) - 10);
    this.#scrolledTo = this.log.scrollTop;
  }

  #offerEarlier(before) {
    this.earlier.hidden = before === null;
    this.earlier.onclick = async () => {
      this.earlier.hidden = true;
      const page = await this.client.read({ before });
      this.#show(page.messages, { older: true });
      this.#offerEarlier(page.earlier);
    };
  }

  #row(message) {
    const { author, text, reference, quote, at } = message;
    const bubble = element(
      "div",
      { className: reference ? "chat-bubble about-item" : "chat-bubble" },
      quote && element("blockquote", {}, quote.excerpt),
      ...(reference ? itemLines(text, `#${reference}`) : [element("p", {}, text)]),
      message.buttons && this.#choices(message),
    );
    const footer = element(
      "div",
      { className: "chat-meta" },
      at ? this.#time(new Date(at * 1000)) : this.words.sending,
      author === "gateway" && button("chat-quote", this.words.quote, () => this.#quote(message)),
    );
    return element("li", { className: `chat-message from-${author}` }, bubble, footer);
  }

  /** A click is the button's answer, quoting the request. The second click of a double one is dropped. */
  #choices(message) {
    const choice = ({ label, answer }) =>
      button(`chat-choice ${answer}`, label, (click) => click.detail < 2 && this.say(answer, message));
    const outcome = this.#outcomes.get(message.id);
    return element("div", { className: "chat-choices" }, ...(outcome ? [outcome] : message.buttons.map(choice)));
  }

  #time(moment) {
    const day = moment.toDateString() === new Date().toDateString() ? {} : { month: "short", day: "numeric" };
    const shown = moment.toLocaleString(this.locale, { ...day, hour: "2-digit", minute: "2-digit" });
    return element("time", { dateTime: moment.toISOString() }, shown);
  }
}
