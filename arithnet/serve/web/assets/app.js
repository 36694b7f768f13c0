// Around textual-serve's own script: fonts, size, keys, downloads, and coming back after a break.
"use strict";

const FAMILY = '"Roboto Mono"';
const RETRY_MILLISECONDS = 2000;
// The server sends something every second.
const SILENT_MILLISECONDS = 3500, DEAD_MILLISECONDS = 15000;
const LONGEST_PASTE = 20000, PASTE_MARKS = "\x1b[200~\x1b[201~".length, MOUSE_REPORT = "\x1b[<";
const BACKSPACE = 8, ENTER = 13, V = 86; // key codes, which are the same in any alphabet
const LOST = "The connection is lost. Your last few keys may not have arrived. Trying again…";
// By close code, as in browser_tab.py. After any other, the page connects again by itself.
const PARTINGS = {
  4000: "The app has closed. Your answers are kept.",
  4001: "You have opened the app in another tab, or on another device.",
  4002: "Sorry, the class is full. Try again when someone has left.",
  4003: "The app stopped because of a fault. Your answers are kept. Please tell your teacher.",
};

let terminal;

// The largest letters that leave the app 100 × 30 cells, or on a small screen 80 × 24.
function fontSize() {
  const fitting = (columns, rows) =>
    Math.floor(Math.min(innerWidth / (0.62 * columns), innerHeight / (1.38 * rows)));
  return Math.min(Math.max(fitting(100, 30), 14), fitting(81, 24), 28);
}

async function reconnect() {
  try {
    await fetch("/", { cache: "no-store", signal: AbortSignal.timeout(5000) });
    location.reload();
  } catch {
    setTimeout(reconnect, RETRY_MILLISECONDS);
  }
}

function closed({ code }) {
  const again = document.getElementById("again");
  document.getElementById("message").textContent = PARTINGS[code] ?? LOST;
  if (code in PARTINGS) {
    document.getElementById("choices").hidden = false;
    again.onclick = () => location.reload();
    again.focus();
  } else {
    setTimeout(reconnect, RETRY_MILLISECONDS);
  }
}

function fellSilent() {
  document.getElementById("message").textContent = LOST;
  document.body.classList.add("-closed");
}

window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    this.timers = [];
    this.addEventListener("message", () => this.heard());
    this.addEventListener("close", (event) => {
      this.timers.forEach(clearTimeout);
      closed(event);
    });
  }

  heard() {
    document.body.classList.remove("-closed");
    this.timers.forEach(clearTimeout);
    this.timers = [setTimeout(fellSilent, SILENT_MILLISECONDS), setTimeout(reconnect, DEAD_MILLISECONDS)];
  }

  send(data) {
    if (this.readyState === this.OPEN && !isTooLong(data)) super.send(data);
  }
};

// The server closes a socket that sends too much at once, and part of a table would pass for all.
function isTooLong(message) {
  const [kind, text] = JSON.parse(message);
  if (kind !== "stdin" || text.startsWith(MOUSE_REPORT)) return false;
  const isRefused = text.length > LONGEST_PASTE + PASTE_MARKS;
  document.getElementById("too-long").hidden = !isRefused;
  return isRefused;
}

// What the terminal cannot say of a key, as Textual reads it: the kitty protocol's code and modifiers.
function sequenceFor({ keyCode, shiftKey, ctrlKey, altKey, metaKey }) {
  const letter = String.fromCharCode(keyCode);
  if (altKey) return null;
  if (keyCode === ENTER && shiftKey) return "\x1b[13;2u";
  if (keyCode === BACKSPACE && (ctrlKey || metaKey)) return `\x1b[127;${ctrlKey ? 5 : 9}u`;
  if (letter === "Z" && shiftKey && (ctrlKey || metaKey)) return "\x19"; // redo
  // Cmd does on a Mac what Ctrl does elsewhere.
  if (metaKey && !shiftKey && "ACXZ".includes(letter)) return String.fromCharCode(keyCode - 64);
  return null;
}

addEventListener("keydown", (event) => {
  if (!terminal || document.body.matches(".-closed")) return;
  if (event.target === document.body) terminal.focus(); // after a click on the margin
  const sequence = event.isComposing ? null : sequenceFor(event);
  // The terminal would send Ctrl+V as a key. Left to the browser, it pastes, over plain HTTP too.
  const pastes = event.ctrlKey && !event.altKey && event.keyCode === V;
  if (sequence || pastes) event.stopPropagation();
  if (sequence) {
    event.preventDefault();
    terminal.input(sequence);
  }
}, { capture: true });

addEventListener("click", () => document.body.matches(".-closed") || terminal?.focus());

// This comes before textual-serve's own listener, which then fits the cells to the window.
addEventListener("resize", () => {
  if (terminal) terminal.options.fontSize = fontSize();
});

// textual-serve opens a download in a new tab, which pop-up blockers stop.
const openTab = window.open.bind(window);
window.open = (url, ...more) => {
  if (!String(url).startsWith(`${location.origin}/download/`)) return openTab(url, ...more);
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
  return null;
};

// Over plain HTTP there is no clipboard object, and the terminal stalls if it is asked to copy.
navigator.clipboard ??= {
  readText: async () => "",
  writeText: async (text) => {
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill, { once: true });
    document.execCommand("copy");
  },
};

// textual-serve keeps its xterm.js terminal to itself, so catch it as it is stored.
function caughtFrom(start) {
  let caught;
  Object.defineProperty(Object.prototype, "terminal", {
    configurable: true,
    set(value) {
      caught = value;
      Object.defineProperty(this, "terminal", { value });
    },
  });
  try {
    start();
  } finally {
    delete Object.prototype.terminal;
  }
  return caught;
}

const startTerminal = window.onload;
window.onload = async (event) => {
  history.replaceState(null, "", "/"); // textual-serve obeys options in the address
  // The terminal measures and keeps each glyph when it first draws it, so the fonts come first.
  await document.fonts.load(`16px ${FAMILY}`, "a⣿").catch(() => {});
  document.getElementById("terminal").dataset.fontSize = fontSize();
  terminal = caughtFrom(() => startTerminal(event));
  terminal.focus();
};
