"use strict";

const $ = (id) => document.getElementById(id);
const downloads = [...$("downloads").children];
const dropHint = $("target").textContent;
const pollMilliseconds = 250;
// A long job survives this many failed polls in a row, as when the network changes.
const pollRetries = 3;

// An entry is a file with its options, its state, its last message and its last result.
const entries = [];
// selected is the entry that the message and "Convert again" are about. It may have no
// result, and then an earlier entry's stays on display.
let selected, displayed;
// active is the conversion in progress. Files are converted one at a time.
let active;
// usedPages is the range of the last conversion, which must not carry over to another file.
let usedPages = "";

class RequestError extends Error {
  constructor(message, { code, status } = {}) {
    super(message);
    Object.assign(this, { code, status });
  }
}

// ---- The server's job API ----

function authorization() {
  if (!$("token")) return {};
  // A header holds bytes, and the server compares them with its token's UTF-8.
  const bytes = new TextEncoder().encode($("token").value.trim());
  return { Authorization: "Bearer " + String.fromCharCode(...bytes) };
}

// reach turns the browser's network errors into one plain message.
async function reach(request) {
  try {
    return await request();
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new RequestError("the server can't be reached; check that it is running, and convert again");
  }
}

// A proxy's error page is not our JSON.
const proxyMessages = {
  413: "the file is too large for this server; split it",
  429: "the server is busy; try again shortly",
};

async function call(path, options) {
  const response = await reach(() => fetch(path, { ...options, headers: authorization() }));
  if (response.ok) return response;
  const { status } = response;
  const body = await response.json().catch(() => ({}));
  throw new RequestError(body.error ?? proxyMessages[status] ?? `the server is not available (${status}); try again later`, { code: body.code, status });
}

function deleteJob(id) {
  if (id) call("v1/jobs/" + id, { method: "DELETE", keepalive: true }).catch(() => {}); // it expires anyway
}

// submit asks for all formats at once, so that no page is paid for twice.
async function submit(entry, signal) {
  const query = new URLSearchParams({ format: downloads.map((link) => link.dataset.format).join() });
  if (entry.pages) query.set("pages", entry.pages);
  const body = new FormData();
  if (entry.password) body.set("password", entry.password);
  body.set("file", entry.file);
  await entry.file.slice(0, 1).arrayBuffer().catch(() => {
    throw new RequestError("this is a folder, or a file that has changed since; choose the file again");
  });
  return (await call("v1/jobs?" + query, { method: "POST", body, signal })).json();
}

async function poll(job, signal, onProgress) {
  for (let failures = 0; job.state === "queued" || job.state === "running"; ) {
    onProgress(job);
    await new Promise((resolve) => setTimeout(resolve, pollMilliseconds * 2 ** failures));
    try {
      job = await (await call("v1/jobs/" + job.id, { signal })).json();
      failures = 0;
    } catch (error) {
      if (signal.aborted || error.status < 500 || ++failures > pollRetries) throw error;
    }
  }
  if (job.state === "failed") throw new RequestError(job.error, job);
  return job;
}

// ---- Converting ----

function summarize(job, pages) {
  const counts = ["ok", "blank", "degraded", "failed"].filter((status) => job.pages[status]).map((status) => `${job.pages[status]} ${status}`).join(", ");
  if (job.pages_total === job.page_count) return `${job.status === "ok" ? "Read in full" : "Read only in part"}. Pages: ${counts}`;
  return `Read ${job.pages_total === 1 && pages ? "page" : "pages"} ${pages || job.pages_total} of ${job.page_count}: ${counts}`;
}

function describeProgress(job) {
  if (job.state === "queued") return "Waiting for the server…";
  return job.pages_total ? `Converting: ${job.pages_done} of ${job.pages_total} pages done` : "Opening…";
}

function update(entry, state, message, progress) {
  Object.assign(entry, { state, message, progress });
  render();
}

async function convert(entry, conversion) {
  const { signal } = conversion.controller;
  update(entry, "converting", "Sending…");
  const submitted = await submit(entry, signal);
  conversion.id = submitted.id;
  const job = await poll(submitted, signal, (job) => update(entry, "converting", describeProgress(job), job));
  const response = await call(`v1/jobs/${job.id}/result`, { signal });
  entry.result = await reach(() => response.formData());
  Object.assign(entry, { locked: false, noPDF: job.no_pdf });
  if (entry === selected || !displayed) display(entry);
  update(entry, job.status, summarize(job, entry.pages));
}

function reportFailure(entry, error) {
  if (error.status === 401) {
    const message = $("token")?.value.trim() ? "That token is wrong. Enter it again, and press Enter" : "Enter the server's token, and press Enter";
    // The other files would fail in the same way, and are all sent again with the new token.
    for (const each of entries.filter(isPending)) Object.assign(each, { state: "failed", message, needsToken: true });
    render();
    $("token")?.select();
    return;
  }
  const prompt = { locked: "this file is locked; enter its password, and press Enter", wrong_password: "that password is wrong; enter it again, and press Enter" }[error.code];
  entry.locked = Boolean(prompt);
  update(entry, "failed", prompt ?? error.message);
  if (prompt && entry === selected) $("password").select();
}

async function convertWaiting() {
  if (active) return;
  for (let entry; (entry = entries.find((each) => each.state === "waiting")); ) {
    active = { controller: new AbortController() };
    try {
      await convert(entry, active);
    } catch (error) {
      if (!active.controller.signal.aborted) reportFailure(entry, error);
    }
    deleteJob(active.id);
  }
  active = undefined;
}

const isPending = (entry) => entry.state === "waiting" || entry.state === "converting";

function enqueue(entry, pages) {
  Object.assign(entry, { pages, state: "waiting", message: "Waiting…", needsToken: false });
  usedPages = pages;
}

function addFiles(files) {
  if (!files.length) return;
  if ($("pages").value.trim() === usedPages) $("pages").value = "";
  const added = [...files].map((file) => ({ file }));
  for (const entry of added) {
    enqueue(entry, $("pages").value.trim());
    entry.button = Object.assign(document.createElement("button"), { type: "button", onclick: () => select(entry) });
    $("files").appendChild(document.createElement("li")).append(entry.button);
  }
  entries.push(...added);
  select(added[0]);
  convertWaiting();
}

function convertAgain() {
  if (!selected || isPending(selected)) return;
  if (selected.locked) selected.password = $("password").value;
  for (const entry of entries.filter((each) => each.needsToken)) enqueue(entry, entry.pages);
  enqueue(selected, $("pages").value.trim());
  render();
  convertWaiting();
}

function cancel() {
  active?.controller.abort();
  for (const entry of entries.filter(isPending)) update(entry, "cancelled", "Cancelled");
}

// ---- Drawing ----

function select(entry) {
  selected = entry;
  $("pages").value = usedPages = entry.pages;
  $("password").value = "";
  if (entry.result && entry !== displayed) display(entry);
  render();
}

function display(entry) {
  displayed = entry;
  const stem = entry.file.name.replace(/\.[^.]*$/, "");
  for (const link of downloads) {
    URL.revokeObjectURL(link.href);
    const file = entry.result.get(link.dataset.format);
    link.download = stem + link.dataset.extension;
    // Only the PDF can be missing, and only the CSV of a document without tables is empty.
    const available = file && (file.size > 0 || link.dataset.format !== "csv");
    link.title = available ? link.download : file ? "No table was found" : "No PDF: " + entry.noPDF;
    link.ariaDisabled = available ? null : "true";
    if (available) link.href = URL.createObjectURL(file);
    else link.removeAttribute("href");
  }
  // A new frame each time: in Chromium, one that was hidden and is used again may stay blank.
  const frame = document.importNode($("frame").content.firstChild);
  frame.src = downloads.find((link) => link.dataset.format === "html").href;
  // It takes the focus for its keys, unless another file is asking for a password or a token.
  frame.onload = () => selected.state === "failed" || frame.focus();
  $("review")?.remove();
  $("frame").after(frame);
  $("downloads").hidden = false;
  document.body.classList.add("reviewing");
}

const stateLabels = { ok: "done", degraded: "done in part" };

function render() {
  for (const entry of entries) {
    Object.assign(entry.button, { textContent: `${entry.file.name}: ${stateLabels[entry.state] ?? entry.state}`, className: entry.state, title: entry.message });
    entry.button.ariaCurrent = entry === selected ? "true" : null;
  }
  $("files").hidden = entries.length < 2;
  const message = `${selected.file.name}: ${selected.message}`;
  // A screen reader would repeat a message that is set again.
  if ($("message").textContent !== message) $("message").textContent = message;
  $("message").className = selected.state;
  $("unlock").hidden = !selected.locked;
  $("again").disabled = isPending(selected);
  $("cancel").disabled = !entries.some(isPending);

  const converting = entries.find((entry) => entry.state === "converting");
  $("target").textContent = converting ? `${converting.file.name}: ${converting.message}` : dropHint;
  $("progress").hidden = !converting;
  if (converting?.progress?.pages_total) Object.assign($("progress"), { max: converting.progress.pages_total, value: converting.progress.pages_done });
  else $("progress").removeAttribute("value");
}

// ---- Events ----

$("choose").onclick = $("target").onclick = () => $("file").click();
$("cancel").onclick = cancel;
$("file").onchange = () => {
  addFiles($("file").files);
  $("file").value = "";
};
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  convertAgain();
};
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = (event) => event.relatedTarget || document.body.classList.remove("dragging");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  addFiles(event.dataTransfer.files);
};
// Chromium lets this page read a file that was dropped on the frame, but not upload it.
const copyOf = (file) => file.arrayBuffer().then((content) => new File([content], file.name, { type: file.type }), () => file);
// The review page passes on the files that are dropped on it, and the key that leaves it.
window.onmessage = async ({ source, data }) => {
  if (source !== $("review")?.contentWindow) return;
  if (data.files) addFiles(await Promise.all(data.files.map(copyOf)));
  if (data.leave) $("download").focus();
};
window.onpagehide = () => {
  deleteJob(active?.id);
  cancel();
};
