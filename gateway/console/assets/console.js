// Keeps the parts marked data-live up to date. Every page also works without this.
const main = document.querySelector("main");
const transcript = document.getElementById("transcript");
const toEnd = () => transcript?.scrollTo(0, transcript.scrollHeight);

async function refresh() {
  const response = await fetch(location.href, { headers: { "X-Shown-Version": main.dataset.version } });
  const isGone = response.redirected || response.status === 404;
  document.getElementById("offline").hidden = response.ok && !isGone;
  if (response.status !== 200 || isGone) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const atEnd = transcript && transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 60;
  main.dataset.version = fresh.querySelector("main").dataset.version;
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (next && next.innerHTML !== part.innerHTML) part.replaceChildren(...next.childNodes);
  }
  if (atEnd) toEnd();
}

async function keepRefreshing() {
  if (!document.hidden) await refresh().catch(() => (document.getElementById("offline").hidden = false));
  setTimeout(keepRefreshing, pause);
}

const pause = transcript ? 2000 : 10000;
if (document.querySelector("[data-live]")) setTimeout(keepRefreshing, pause);
addEventListener("load", toEnd);
