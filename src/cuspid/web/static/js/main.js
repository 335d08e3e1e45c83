// Starts the app, and shows the page that the address names.
import { api } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { icon } from "./lib/icons.js";
import { editPreferences, preferences } from "./lib/preferences.js";
import { fail } from "./lib/toast.js";
import { about, loadAbout } from "./lib/words.js";
import { capturePage } from "./capture/page.js";
import { cohortPage } from "./pages/cohort.js";
import { dataPage } from "./pages/data.js";
import { docsPage } from "./pages/docs.js";
import { patientPage } from "./pages/patient.js";
import { phonesPage } from "./pages/phones.js";
import { workListPage } from "./pages/work-list.js";
import { reviewPage } from "./review/page.js";

// A page is `async ({ id, signal }) => element`. The signal aborts when the page is left.
const ROUTES = [
  [/^\/?$/, workListPage],
  [/^\/patients\/(\d+)$/, patientPage],
  [/^\/visits\/(\d+)\/capture$/, capturePage],
  [/^\/visits\/(\d+)$/, reviewPage],
  [/^\/cohort$/, cohortPage],
  [/^\/data$/, dataPage],
  [/^\/phones$/, phonesPage],
  [/^\/docs$/, docsPage],
];

const main = document.querySelector("main");
let leaving = new AbortController();

function problem(message) {
  return h("div.empty", h("h1", "This page cannot be shown"), h("p", message),
    h("a.button", { href: "/" }, "Go to the work list"));
}

function drawBar(path) {
  const links = [["/", "Work list", "list"], ["/cohort", "Cohort", "bars"]];
  if (about.local) links.push(["/data", "Data", "folder"], ["/phones", "Phones", "phone"]);
  const section = links.find(([to]) => to === path)?.[0] ?? (path === "/docs" ? null : "/");
  document.querySelector("nav").replaceChildren(...links.map(([to, label, picture]) =>
    h("a", { href: `/#${to}`, "aria-current": to === section && "page" }, icon(picture), label)));
  const button = document.querySelector("#preferences");
  button.replaceChildren(icon("person"), h("span", preferences.clinician || "Your name"));
  button.hidden = false;
}

const currentPath = () => location.hash.slice(1) || location.pathname;

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const path = currentPath();
  drawBar(path);
  const [pattern, page] = ROUTES.find(([pattern]) => pattern.test(path)) ?? [];
  const content = await (page
    ? page({ id: Number(path.match(pattern)[1]), signal }).catch((error) => problem(error.message))
    : problem("There is no page at this address."));
  if (signal.aborted) return;
  main.replaceChildren(content);
  // Never a patient's name, which the browser's history would keep.
  document.title = `${content.dataset.title ?? main.querySelector("h1").textContent} · Cuspid`;
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
}

async function signIn() {
  const secret = location.hash.match(/^#\/sign-in\/(.+)$/)?.[1];
  if (!secret) return;
  history.replaceState(null, "", "/#/");
  await api.post("/sign-in", { secret }, { anonymous: true });
}

async function navigate() {
  try {
    await signIn();
    if (!about.version) await loadAbout();
  } catch (error) {
    main.replaceChildren(problem(error.message));
    return;
  }
  await show();
}

addEventListener("unhandledrejection", (event) => {
  const { name, message, status } = event.reason;
  if (name !== "AbortError") fail(message);
  if (name === "AbortError" || status !== undefined) event.preventDefault(); // not a fault of the page
});
addEventListener("hashchange", navigate);
addEventListener("cuspid:refresh", show);
addEventListener("cuspid:preferences", () => drawBar(currentPath()));
document.querySelector("#preferences").onclick = async () => {
  if (await editPreferences()) show();
};
navigate();
