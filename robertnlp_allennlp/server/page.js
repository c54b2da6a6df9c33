"use strict";
{
  const [form, text, button, download, status, result, figures] = [
    "form", "text", "parse", "download", "status", "result", "figures",
  ].map((id) => document.getElementById(id));

  const say = (message, isError = false) => {
    status.textContent = message;
    status.classList.toggle("error", isError);
  };

  const parse = async () => {
    const body = new FormData();
    // A plain field's line ends would be rewritten, and a URL-encoded one can triple in size.
    body.append("data", new Blob([text.value]));
    const response = await fetch("draw", { method: "POST", body }).catch(() => {
      throw new Error("the server does not answer");
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = download.hidden = result.hidden = true;
    say("Parsing…");
    try {
      const answer = await parse();
      figures.innerHTML = answer.figures; // the server has escaped all text in them
      URL.revokeObjectURL(download.href);
      download.href = URL.createObjectURL(new Blob([answer.conllu], { type: "text/plain" }));
      download.hidden = result.hidden = !answer.conllu;
      say(answer.summary);
    } catch (error) {
      say(error.message, true);
    } finally {
      button.disabled = false;
    }
  });

  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) button.click();
  });
}
