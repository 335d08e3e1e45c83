// Calls to the JSON API. Each rejects with a message that can be shown as it is.
import { clinician } from "./preferences.js";

const unreachable = () => Object.assign(
  new Error("Cuspid cannot be reached. Check that it is running and that you are on its network."), { status: 0 });

function refusal(status, text) {
  let message = `The server answered with error ${status}.`;
  try {
    message = JSON.parse(text).detail;
  } catch {
    // Not from the app itself.
  }
  return Object.assign(new Error(message), { status });
}

/** A path under /api, with those parameters that have a value. */
export function address(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return `/api${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export async function request(url, options) {
  const response = await fetch(url, options).catch((error) => {
    throw error.name === "AbortError" ? error : unreachable();
  });
  if (!response.ok) throw refusal(response.status, await response.text());
  return response;
}

const signature = async () => encodeURIComponent(await clinician());

const change = (method) => async (path, body, { anonymous } = {}) => {
  const headers = { "Content-Type": "application/json" };
  if (!anonymous) headers["X-Clinician"] = await signature();
  const response = await request(address(path), { method, headers, body: JSON.stringify(body) });
  return response.status === 204 ? null : response.json();
};

export const api = {
  get: async (path, parameters, signal) => (await request(address(path, parameters), { signal })).json(),
  post: change("POST"),
  put: change("PUT"),
  delete: change("DELETE"),

  /** Not `fetch`, which cannot report how much has been sent. */
  async upload(path, parameters, file, onProgress) {
    const author = await signature();
    return new Promise((resolve, reject) => {
      const transfer = new XMLHttpRequest();
      transfer.open("POST", address(path, parameters));
      transfer.setRequestHeader("X-Clinician", author);
      transfer.setRequestHeader("Content-Type", "application/octet-stream");
      transfer.upload.onprogress = (event) => onProgress(event.loaded / event.total);
      transfer.onerror = () => reject(unreachable());
      transfer.onload = () => (transfer.status < 300
        ? resolve(JSON.parse(transfer.responseText))
        : reject(refusal(transfer.status, transfer.responseText)));
      transfer.send(file);
    });
  },
};
