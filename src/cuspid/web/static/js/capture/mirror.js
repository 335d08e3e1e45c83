// A mirror swaps left and right, and the picture does not show it. So the user is asked, once.
import { h } from "../lib/dom.js";
import { changeVisit, editVisit } from "../lib/forms.js";
import { remember } from "../lib/preferences.js";

export const techniqueIsKnown = ({ technique }) => Boolean(technique.upper && technique.lower);

export function mirrorQuestion(visit, onChange) {
  const answer = (occlusal, label) => h("button", {
    type: "button",
    onclick: async () => {
      const { upper, lower } = visit.technique;
      onChange(await changeVisit(visit, { technique: { upper: upper ?? occlusal, lower: lower ?? occlusal } }));
      remember({ occlusal });
    },
  }, label);
  return h("div.callout.unsure.question", { role: "group", "aria-label": "Mirror" },
    h("p", h("strong", "Are the biting surfaces photographed in a mirror? "),
      "A mirror swaps left and right, so those teeth get no number until you say."),
    h("div.actions", answer("mirror", "Yes, a mirror"), answer("direct", "No, directly")));
}

export function mirrorReminder(visit, arch, onChange) {
  const change = async () => {
    const view = await editVisit(visit);
    if (!view) return;
    const { upper, lower } = view.visit.technique;
    remember({ occlusal: upper === lower ? upper : null });
    onChange(view);
  };
  return h("p.muted.small", visit.technique[arch] === "mirror" ? "Taken in a mirror. " : "Taken without a mirror. ",
    h("button.link", { type: "button", onclick: change }, "Change"));
}
