// The form, its last result, and their memory across a reload of the tab.

const [form, text, language, pattern, cancel, status, download, result, stale, figures] = [
  "form", "text", "language", "pattern", "cancel", "status", "download", "result", "stale", "figures",
].map((id) => document.getElementById(id));
const examples = document.getElementById("examples");
const fit = document.querySelector(".fit");
const hideExplanation = explainIn(figures, document.getElementById("explanation"));
let underWay = null; // the controller of the request whose answer is awaited

// A browser may have no storage for the page, or too little, and the page works without it.
const storageKey = (name) => `robertnlp ${location.pathname} ${name}`;

function remember(name, value) {
  try {
    sessionStorage.removeItem(storageKey(name));
    sessionStorage.setItem(storageKey(name), JSON.stringify(value));
  } catch {}
}

function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(storageKey(name)));
  } catch {
    return null;
  }
}

function say(message, isError = false) {
  status.textContent = message;
  status.classList.toggle("error", isError);
}

function showAnswer(answer) {
  hideExplanation();
  figures.innerHTML = answer.figures; // the server has escaped all text in them
  prepareExplanations(figures);
  URL.revokeObjectURL(download.href);
  download.href = URL.createObjectURL(new Blob([answer.conllu], { type: "text/plain" }));
  download.hidden = result.hidden = !answer.conllu;
  stale.hidden = true;
  say(answer.summary);
}

/** Scrolls down to the end of the first graph, but never past the status. */
function revealFirstGraph() {
  const picture = figures.querySelector(".picture");
  const overflow = (picture?.getBoundingClientRect().bottom ?? 0) - innerHeight;
  scrollBy(0, Math.max(0, Math.min(overflow, status.getBoundingClientRect().top)));
}

/** Puts the caret where a message says that the pattern is broken. */
function pointAtMistake(message) {
  const column = message.match(/^the pattern, column (\d+)/)?.[1];
  if (!column) return;
  pattern.focus();
  pattern.setSelectionRange(column - 1, column);
}

function showExamples() {
  const shown = language.value || examples.dataset.language;
  for (const button of examples.querySelectorAll("button")) {
    button.hidden = button.dataset.language !== shown;
  }
  examples.hidden = !examples.querySelector("button:not([hidden])");
}

function rememberForm() {
  remember("form", {
    text: text.value, language: language.value, pattern: pattern.value, fit: fit.checked,
  });
}

function restore() {
  const [fields, answer] = [recall("form"), recall("answer")];
  if (fields) {
    [text.value, pattern.value, fit.checked] = [fields.text, fields.pattern, fields.fit];
    const isServed = [...language.options].some((option) => option.value === fields.language);
    if (isServed) language.value = fields.language;
  }
  showExamples();
  if (!answer) return;
  showAnswer(answer);
  figures.querySelector(`[id="${CSS.escape(location.hash.slice(1))}"]`)?.scrollIntoView();
}

function waitFor(controller) {
  underWay = controller;
  if (!controller && document.activeElement === cancel) text.focus();
  cancel.hidden = !controller;
  result.ariaBusy = Boolean(controller);
}

/** A new request takes the place of one that is under way. A failure leaves the last result. */
async function submit() {
  underWay?.abort();
  const controller = new AbortController();
  waitFor(controller);
  rememberForm();
  say("Parsing…");
  const fields = { data: text.value, language: language.value, pattern: pattern.value };
  try {
    const answer = await requestGraphs(fields, controller);
    showAnswer(answer);
    remember("answer", answer);
    revealFirstGraph();
  } catch (error) {
    if (controller !== underWay) return;
    const isCancelled = error.name === "AbortError";
    say(isCancelled ? "Cancelled." : error.message, !isCancelled);
    stale.hidden = false;
    status.scrollIntoView({ block: "nearest" });
    pointAtMistake(error.message);
  }
  if (controller === underWay) waitFor(null);
}

/** A click on one of the buttons in `row` puts its value in `field`, and submits the form. */
function offer(row, field, prepare) {
  row.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    field.value = target.value;
    prepare(target);
    form.requestSubmit();
  });
}

offer(examples, text, () => (pattern.value = ""));
offer(document.getElementById("patterns"), pattern, () => {
  const offered = examples.querySelectorAll("button:not([hidden])");
  text.value ||= Array.from(offered, (button) => button.value).join(" ");
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
document.addEventListener("keydown", (event) => event.key === "Escape" && underWay?.abort());
document.addEventListener("input", rememberForm);
cancel.addEventListener("click", () => underWay?.abort());
language.addEventListener("change", showExamples);
restore();
