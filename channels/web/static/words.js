// The page's own labels. What is said in the chat comes from the gateway.
export const WORDS = {
  "zh-CN": {
    title: "在线客服",
    empty: "有什么可以帮您？",
    placeholder: "输入消息",
    send: "发送",
    sending: "发送中…",
    quote: "引用",
    unquote: "取消引用",
    earlier: "查看更早的消息",
    offline: "连接已断开，正在重试…",
    refused: "没有发出：",
    signedOut: "链接无效或已过期，请重新获取。",
  },
  en: {
    title: "Chat",
    empty: "How can we help?",
    placeholder: "Write a message",
    send: "Send",
    sending: "Sending…",
    quote: "Quote",
    unquote: "Remove the quote",
    earlier: "Show earlier messages",
    offline: "Connection lost. Trying again…",
    refused: "Not sent: ",
    signedOut: "This link is not valid, or has expired. Ask for a new one.",
  },
};
