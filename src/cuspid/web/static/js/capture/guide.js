// The six views, and which of a visit's photos stands for each.

export const STEPS = [
  { slot: "front", view: "front", name: "Front", title: "Front, biting together",
    how: "Ask them to bite on their back teeth. Hold the lips clear of the gums, and fill the picture with the teeth." },
  { slot: "front_open", view: "front", name: "Apart", title: "Front, teeth apart",
    how: "The same again with the teeth a finger's width apart, so that the edges of the lower teeth show." },
  { slot: "right", view: "right", name: "Right", title: "The patient's right side",
    how: "Biting together. Draw their right cheek back as far as is comfortable, and aim at the back teeth." },
  { slot: "left", view: "left", name: "Left", title: "The patient's left side",
    how: "Biting together. Draw their left cheek back as far as is comfortable, and aim at the back teeth." },
  { slot: "upper", view: "upper", name: "Upper", title: "Upper biting surfaces", occlusal: true,
    how: "Head back, mouth wide open. Use the flash, and get the whole arch in, to the last tooth on both sides." },
  { slot: "lower", view: "lower", name: "Lower", title: "Lower biting surfaces", occlusal: true,
    how: "Chin down, mouth wide open, tongue back. Use the flash, and get the whole arch in." },
];

/** Each photo with its record, and what stands against it. */
export const shots = ({ visit, photos, chart }) => photos.map((photo, index) => {
  const record = chart.record.photos[index];
  // No side, although the mirror is not the open question: it is not the view that was asked for.
  const misplaced = photo.slot && record.mirrored === null && visit.technique[record.view] !== null;
  const fault = record.status !== "ok" ? record.reason : misplaced && record.notes[0];
  return { ...photo, record, fault };
});

export const isGood = (shot) => Boolean(shot) && !shot.fault;

/** For each step its last good photo, or else its last. Photos from outside the guide go by view. */
export function shotsByStep(view) {
  const chosen = STEPS.map(() => null);
  for (const shot of shots(view)) {
    const fitting = STEPS.flatMap((step, index) =>
      ((shot.slot ? step.slot === shot.slot : step.view === shot.record.view) ? [index] : []));
    const index = fitting.find((candidate) => !isGood(chosen[candidate])) ?? fitting[0];
    if (index !== undefined && (isGood(shot) || !isGood(chosen[index]))) chosen[index] = shot;
  }
  return chosen;
}
