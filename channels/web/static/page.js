// The chat page: finds out who this browser is, and shows their chat.
import { Chat } from "./chat.js";
import { Client, Refused } from "./client.js";

const KEY = `replyline:${location.pathname}`;

/** Read the kept token, or change it. A browser may deny storage to a frame; the chat then lasts until a reload. */
function kept(storage, token) {
  try {
    if (token !== undefined) window[storage].setItem(KEY, token);
    return window[storage].getItem(KEY) ?? "";
  } catch {
    return token ?? "";
  }
}

/** A signed token comes after the #, which a browser never sends to a server. */
function signedToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token")?.replace(/[^\w.-]/g, "");
  // A framing site gives it on every load, so none may outlast signing out there.
  if (window.top !== window) return given;
  history.replaceState(null, "", location.pathname + location.search);
  return kept("sessionStorage", given);
}

const language = new URLSearchParams(location.search).get("lang") ?? navigator.language;
const locale = language.toLowerCase().startsWith("zh") ? "zh-CN" : "en";
const signed = signedToken();
const client = new Client("./", signed || kept("localStorage"));
const isReturningVisitor = !signed && Boolean(client.token);
addEventListener("hashchange", () => location.reload());

try {
  client.token ||= kept("localStorage", (await client.newVisitor()).token);
} catch (error) {
  if (!(error instanceof Refused)) throw error; // otherwise the first read is refused too, and says so
}

const chat = new Chat(document.querySelector("main"), client, {
  locale,
  onMessages: () => document.hidden && (document.title = `● ${chat.words.title}`),
});
document.documentElement.lang = locale;
document.title = chat.words.title;
document.addEventListener("visibilitychange", () => (document.title = chat.words.title));

try {
  await chat.follow();
} catch (error) {
  if (!(error instanceof Refused)) throw error;
  if (isReturningVisitor) {
    kept("localStorage", "");
    location.reload();
  } else {
    chat.signOut();
  }
}
