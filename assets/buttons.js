// Copy buttons, and a guard for every button: a click straight after typing waits until the page has taken
// the new value in. Otherwise it would download, copy or carry what the old value gave.
window.reclinkButtons ??= (() => {
  const SENDING = 250; // Milliseconds within which an edit has started its run.
  const pause = (time) => new Promise((done) => setTimeout(done, time));
  const running = () => !document.querySelector('[data-test-script-state="notRunning"]');
  const BUTTONS = "button[data-copies], .stButton button, .stDownloadButton button";
  let edits = 0; // Those that the page has yet to take in.
  let pressed = null; // The label of the button under the pointer when it went down.
  let held = null; // The label of the button to click. The run may move or replace the button itself.

  async function copy(button) {
    const label = button.textContent;
    await navigator.clipboard.writeText(document.querySelector(`.st-key-${button.dataset.copies}`).innerText.trim());
    if (label === "Copied") return;
    button.textContent = "Copied";
    await pause(1500);
    button.textContent = label;
  }

  const on = (name, listener) => document.addEventListener(name, listener, true);

  on("change", async ({ target }) => {
    if (!["text", "number"].includes(target.type)) return;
    edits += 1;
    await pause(SENDING);
    while (running()) await pause(50);
    edits -= 1;
    if (edits || !held) return;
    [...document.querySelectorAll(BUTTONS)].find((button) => button.offsetParent && button.textContent === held)?.click();
    held = null;
  });
  on("pointerdown", ({ target }) => (pressed = target.closest(BUTTONS)?.textContent));
  on("pointerup", () => edits && (held = pressed));
  on("click", (event) => {
    const button = event.target.closest(BUTTONS);
    if (button && edits) {
      event.stopPropagation();
      held = button.textContent;
    } else if (button?.dataset.copies) {
      copy(button);
    }
  });
  return true;
})();
