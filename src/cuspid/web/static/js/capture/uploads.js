// Photos on their way. The queue outlives the page, and keeps a photo that failed for another try.
import { api } from "../lib/api.js";
import { about } from "../lib/words.js";
import { fail } from "../lib/toast.js";

const AT_ONCE = 3; // leaves the browser connections for the pages

/** Fires `change`, and `arrived` with the server's answer as its detail. */
export const uploads = Object.assign(new EventTarget(), { items: [] });

const changed = () => uploads.dispatchEvent(new Event("change"));

export function send(visit, file, slot) {
  uploads.items.push({ visit, file, slot, state: "waiting", sent: 0 });
  pump();
}

export function retry(item) {
  Object.assign(item, { state: "waiting", sent: 0 });
  pump();
}

export function forget(item) {
  uploads.items = uploads.items.filter((other) => other !== item);
  changed();
}

function pump() {
  const free = AT_ONCE - uploads.items.filter((item) => item.state === "sending").length;
  uploads.items.filter((item) => item.state === "waiting").slice(0, free).forEach(transfer);
  changed();
}

async function transfer(item) {
  const { visit, file, slot } = item;
  item.state = "sending";
  try {
    const megabytes = about.limits.photo_bytes / 1e6;
    if (file.size > about.limits.photo_bytes) {
      throw Object.assign(new Error(`It is over the limit of ${megabytes} MB. Save it smaller.`), { status: 413 });
    }
    const answer = await api.upload(`/visits/${visit}/photos`, { name: file.name.slice(-200), slot }, file, (sent) => {
      item.sent = sent;
      changed();
    });
    uploads.dispatchEvent(new CustomEvent("arrived", { detail: { ...answer, slot } }));
    forget(item);
  } catch (error) {
    // Sending again cannot help a file that was refused for what it is.
    Object.assign(item, { state: "failed", problem: error.message, final: [413, 422].includes(error.status) });
    if (location.hash !== `#/visits/${visit}/capture`) {
      fail(`${file.name} was not saved. Go back to that patient's photos to try again.`);
    }
  }
  pump();
}

addEventListener("beforeunload", (event) => {
  if (uploads.items.some((item) => !item.final)) event.preventDefault();
});
