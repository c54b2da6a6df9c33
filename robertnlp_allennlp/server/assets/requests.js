// The request for a text's graphs, and its failures in words for the reader.

const BASE_SECONDS = 30;
const CHARACTERS_A_SECOND = 2000;

/** The server's answer for `fields`. It gives up when `controller` aborts, or the time is over. */
async function requestGraphs(fields, controller) {
  const seconds = BASE_SECONDS + Math.floor(fields.data.length / CHARACTERS_A_SECOND);
  const late = new Error(
    `The server did not answer within ${seconds} seconds. Try again, or try a shorter text.`,
  );
  const timer = setTimeout(() => controller.abort(late), 1000 * seconds);
  const body = new FormData();
  // A plain field's line ends would be rewritten, and a URL-encoded one can triple in size.
  for (const [name, value] of Object.entries(fields)) body.append(name, new Blob([value]));
  let response, content;
  try {
    response = await fetch("draw", { method: "POST", body, signal: controller.signal });
    content = await response.text();
  } catch {
    throw controller.signal.reason ?? new Error("The server can't be reached. Is it still running?");
  } finally {
    clearTimeout(timer);
  }
  // A proxy in front of the server may answer with a page of its own.
  const type = response.headers.get("content-type") ?? "";
  if (response.ok && type.startsWith("application/json")) return JSON.parse(content);
  if (!response.ok && type.startsWith("text/plain")) throw new Error(content.trim());
  throw new Error(`The server's answer has no graphs (status ${response.status}). Try again.`);
}
