// Around textual-serve's own script: fonts, size, downloads, and coming back after a break.
"use strict";

const FAMILY = '"Roboto Mono"';
const RETRY_MILLISECONDS = 2000;
// The server sends something every second.
const SILENT_MILLISECONDS = 3500, DEAD_MILLISECONDS = 15000;
const LONGEST_PASTE = 20000, END_OF_PASTE = "\x1b[201~";
const LOST = "The connection is lost. Your last few keys may not have arrived. Trying again…";
// By close code, as in browser_tab.py. After any other, the page connects again by itself.
const PARTINGS = {
  4000: "The app has closed. Your answers are kept.",
  4001: "You have opened the app in another tab, or on another device.",
  4002: "Sorry, the class is full. Try again when someone has left.",
  4003: "The app stopped because of a fault. Your answers are kept. Please tell your teacher.",
};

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
    if (this.readyState === this.OPEN) super.send(withinLimit(data));
  }
};

// The server closes a socket that sends too much at once. The app says that the rest is too long.
function withinLimit(message) {
  const [kind, text] = JSON.parse(message);
  if (kind !== "stdin" || text.length <= LONGEST_PASTE) return message;
  return JSON.stringify([kind, text.slice(0, LONGEST_PASTE) + END_OF_PASTE]);
}

// The terminal would send Ctrl+V as a key. Left to the browser, it pastes, over plain HTTP too.
addEventListener("keydown", (event) => {
  if (event.ctrlKey && !event.altKey && event.key.toLowerCase() === "v") event.stopPropagation();
}, { capture: true });

// textual-serve fixes the size of the letters as it starts, and a reload loses nothing.
let refitting;
addEventListener("resize", () => {
  clearTimeout(refitting);
  refitting = setTimeout(() => {
    const isOpen = document.body.matches(".-first-byte:not(.-closed)");
    if (isOpen && fontSize() != document.getElementById("terminal").dataset.fontSize) location.reload();
  }, 300);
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

const startTerminal = window.onload;
window.onload = async (event) => {
  history.replaceState(null, "", "/"); // textual-serve obeys options in the address
  // The terminal measures and keeps each glyph when it first draws it, so the fonts come first.
  await document.fonts.load(`16px ${FAMILY}`, "a⣿").catch(() => {});
  document.getElementById("terminal").dataset.fontSize = fontSize();
  startTerminal(event);
  document.querySelector(".xterm-helper-textarea").focus();
};
