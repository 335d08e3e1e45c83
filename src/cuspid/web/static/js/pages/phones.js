import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";

export async function phonesPage({ signal }) {
  const access = await api.get("/phones", {}, signal);
  return h("div.page", h("h1", "Phones"), access
    ? h("section.panel.pairing",
      h("img", { src: "/api/phones/code.svg", alt: "The code that signs a phone in" }),
      h("div", h("h2", "Sign a phone in"),
        h("ol",
          h("li", "Join the same Wi-Fi as this computer, and scan the code with the phone's camera."),
          h("li", "The phone warns, once, that it does not know the certificate, which this computer made itself. ",
            "Check that its SHA-256 fingerprint is the one below, and go on."),
          h("li", "Add a patient, and follow the guide.")),
        h("p", h("code", access.fingerprint)),
        h("p.callout.warn", "Whoever scans this code can see and change every patient. Restarting Cuspid signs all phones out.")))
    : h("section.panel", h("h2", "Only this computer can open Cuspid"),
      h("p", "To let phones on your Wi-Fi take photos, start it like this. A code to scan then appears here, and the connection is encrypted."),
      h("pre", "cuspid serve --lan")));
}
