// Three real chats and the shop's books. The story is read from what has happened, so it survives a reload or a detour.
import { Chat, button, element } from "/webhooks/web/chat.js";
import { Client } from "/webhooks/web/client.js";
import { WORDS } from "./words.js";

/** Each step, and whose it is. */
const STEPS = { ask: "customer", approve: "approver", human: "customer", reply: "staff", close: "staff" };

const { locale, model, seats } = await (await fetch("/demo/setup")).json();
const words = WORDS[locale];
const find = (selector) => document.querySelector(selector);
const yuan = (amount) => `¥${Number.isInteger(amount) ? amount : amount.toFixed(2)}`;
const panes = {};
let refreshes = 0;

/** Redraw a part of the page only if its data has changed, so that no button vanishes under a finger. */
function draw(parent, data, children) {
  if (parent.drawn === JSON.stringify(data)) return;
  parent.drawn = JSON.stringify(data);
  parent.replaceChildren(...children());
}

function addPane(role) {
  const { title, who } = words[role];
  const body = element("div", { className: "pane-body" });
  const heading = element("h2", {}, element("i", { ariaHidden: "true" }, title[0]), title, element("small", {}, who));
  const section = element("section", { id: role, className: `pane ${role}` }, heading, body);
  const tab = button(role, title, () => open(role));
  find("main").append(section);
  find("#tabs").append(tab);
  return (panes[role] = { section, body, tab });
}

/** A narrow screen shows one pane at a time. */
function open(role) {
  for (const [name, { section, tab }] of Object.entries(panes)) {
    section.classList.toggle("open", name === role);
    tab.ariaPressed = String(name === role);
  }
  panes[role].tab.classList.remove("unread");
}

function markUnread(role) {
  panes[role].tab.classList.toggle("unread", !panes[role].section.classList.contains("open"));
}

function addChat(role, { channel, token }) {
  const pane = addPane(role);
  pane.chat = new Chat(pane.body, new Client(`/webhooks/${channel}/`, token), {
    locale,
    empty: words[role].empty,
    wait: 2, // two windows of three chats would otherwise hold all six of a browser's connections
    onMessages: () => {
      markUnread(role);
      refresh();
    },
  });
  pane.suggestions = element("div", { className: "suggestions" });
  pane.chat.log.after(pane.suggestions);
  // Only a new run of the demo on the same port refuses these tokens.
  pane.chat.follow().catch(() => location.reload());
}

function progress({ waiting, claimed }) {
  const items = (role) => panes[role].chat.messages.filter((message) => message.reference);
  const waitingItem = (role) => items(role).find((message) => waiting[role].includes(message.reference));
  const [request, ticket] = [waitingItem("approver"), waitingItem("staff")];
  const [ask, human] = [items("approver").length > 0, items("staff").length > 0];
  const done = { ask, approve: ask && !request, human, reply: human && (claimed || !ticket), close: human && !ticket };
  const pressing = (ticket && (claimed ? "close" : "reply")) || (request && "approve");
  const step = pressing || Object.keys(STEPS).find((name) => !done[name]);
  return { request, ticket, claimed, done, step, severalRequests: waiting.approver.length > 1 };
}

function drawStory({ done, step }) {
  draw(find("#steps"), [done, step], () =>
    Object.entries(STEPS).map(([name, role], index) => {
      const state = name === step ? "current" : done[name] ? "done" : "";
      const mark = element("i", {}, state === "done" ? "✓" : String(index + 1));
      const label = element("span", {}, words.steps[name][0]);
      return element("li", { className: `${role} ${state}`, ariaCurrent: name === step ? "step" : null }, mark, label);
    }),
  );
  draw(find("#hint"), step ?? "", () => [step ? words.steps[step][1] : words.finished]);
  for (const [role, { section, tab }] of Object.entries(panes)) {
    for (const part of [section, tab]) part.classList.toggle("turn", role === STEPS[step]);
  }
}

function drawSuggestions({ request, ticket, claimed, step, severalRequests }) {
  const { say } = words;
  const next = say[step];
  const offers = {
    customer: ticket ? [say.thanks] : request ? say.others : [step === "human" ? say.human : say.ask, ...say.others],
    approver: request ? [say.approve, say.reject] : [],
    staff: ticket ? [say.reply, say.close] : [],
  };
  for (const [role, texts] of Object.entries(offers)) {
    const { chat, suggestions } = panes[role];
    // A bare "ok" is enough for one open request. Staff must always say which ticket they mean.
    const quoted = { approver: severalRequests ? request : null, staff: ticket }[role];
    draw(suggestions, [texts, next, quoted?.id], () =>
      texts.map((text) => {
        // The second click of a double click would land on whatever is suggested next.
        const chip = button(text === next ? "next" : "", text, (click) => click.detail < 2 && chat.say(text, quoted));
        if (quoted) chip.prepend(element("small", {}, `${words.quoting} #${quoted.reference}`));
        return chip;
      }),
    );
  }
}

function drawShop({ orders, refunds }) {
  const row = (className, title, amount, ...details) =>
    element("li", { className }, element("b", {}, title), element("b", {}, amount), ...details.map((text) => element("span", {}, text)));
  const orderRow = (order) =>
    row("order", order.item, yuan(order.paid), order.order_id, order.refunded ? `${words.shop.refunded} ${yuan(order.refunded)}` : order.status);
  const refundRow = (refund) => row("refund", refund.refund_id, `−${yuan(refund.amount)}`, refund.order_id);
  draw(panes.shop.body, [orders, refunds], () => {
    if (refunds.length) markUnread("shop");
    return [
      element("h3", {}, words.shop.refunds),
      refunds.length ? element("ol", {}, ...refunds.map(refundRow)) : element("p", {}, words.shop.none),
      element("h3", {}, words.shop.orders),
      element("ol", {}, ...orders.map(orderRow)),
    ];
  });
}

/** Whatever changes is followed by a message to someone, so there is nothing to poll. */
async function refresh() {
  const number = ++refreshes;
  const state = await (await fetch("/demo/state")).json();
  if (number !== refreshes) return;
  const story = progress(state);
  drawStory(story);
  drawSuggestions(story);
  drawShop(state);
}

document.documentElement.lang = locale;
find("#tagline").textContent = words.tagline;
find("#model").textContent = model ? words.model + model : words.noModel;
for (const [role, seat] of Object.entries(seats)) addChat(role, seat);
addPane("shop");
open("customer");
refresh();
