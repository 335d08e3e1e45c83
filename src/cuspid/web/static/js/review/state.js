// One visit under review: what the server last said, what is selected, and the sending of edits.
import { api } from "../lib/api.js";
import { clinician, preferences } from "../lib/preferences.js";

const sameBox = (a, b) => String(a) === String(b);

/** The other doubts are about what the photos show, not about the tooth. */
export const mayBeDecay = (doubt) => ["possible_decay", "views_disagree"].includes(doubt);

/** Fires `change` when the visit or the selection changes, and `theirs` for others' corrections. */
export class Review extends EventTarget {
  /** `fdi` is null for a tooth with no number; `place` is null for one that no photo shows. */
  selection = { fdi: null, place: null };
  drawing = false;
  #queue = Promise.resolve();

  constructor(view) {
    super();
    this.view = view;
    this.photo = view.chart.photo_ids[0];
  }

  get id() { return this.view.visit.id; }
  get record() { return this.view.chart.record; }

  recordOf(photo) { return this.record.photos[this.view.chart.photo_ids.indexOf(photo)]; }

  /** All about one tooth in one photo, from its indices in the record. */
  outline({ photo, tooth }) {
    const { chart } = this.view;
    const found = chart.record.photos[photo].teeth[tooth];
    const suspect = chart.record.unnumbered.find((one) => one.photo === photo && one.tooth === tooth);
    return { ...found, ...chart.outlines[photo][tooth], suspect, place: { photo: chart.photo_ids[photo], box: found.box } };
  }

  outlinesIn(photo) {
    const index = this.view.chart.photo_ids.indexOf(photo);
    return (this.record.photos[index]?.teeth ?? []).map((_, tooth) => this.outline({ photo: index, tooth }));
  }

  outlineAt(place) {
    return place && this.outlinesIn(place.photo).find(({ box }) => sameBox(box, place.box));
  }

  entry(fdi) { return this.record.chart[fdi] ?? { state: "not_seen", grade: null, sightings: [], surfaces: [] }; }

  /** What is known of a tooth, whether or not it has a number. */
  finding({ fdi, place }) {
    if (fdi) {
      const entry = this.entry(fdi);
      return { ...entry, word: this.view.chart.words[fdi], outlines: entry.sightings.map((one) => this.outline(one)) };
    }
    const outline = this.outlineAt(place);
    if (!outline) return null;
    const { word, suspect } = outline;
    const told = word && { state: { 0: "sound", filled: "filled" }[word.mark] ?? "decayed", grade: Number(word.mark) || 0 };
    const { state, grade } = told ?? suspect ?? (outline.grade === 0 ? { state: "sound", grade: 0 } : { state: "uncertain", grade: null });
    return { state, grade, word, decay_probability: 1 - outline.grade_probabilities[0], outlines: [outline] };
  }

  isSelected({ place }) {
    return place.photo === this.selection.place?.photo && sameBox(place.box, this.selection.place.box);
  }

  /** Teeth that may be decayed and that nobody has judged, the likeliest first. */
  toCheck() {
    const doubtful = ({ state, doubt }) => state === "decayed" || mayBeDecay(doubt);
    const numbered = Object.entries(this.record.chart)
      .filter(([, entry]) => !entry.confirmed && doubtful(entry))
      .map(([fdi, entry]) => ({ ...entry, fdi: Number(fdi), place: null }));
    const others = this.record.unnumbered
      .map((suspect) => ({ ...suspect, ...this.outline(suspect), fdi: null }))
      .filter(({ word }) => !word);
    return [...numbered, ...others].sort((a, b) => b.decay_probability - a.decay_probability)
      .map(({ fdi, place }) => ({ fdi, place }));
  }

  select({ fdi = null, place = null }) {
    this.selection = this.#resolved({ fdi, place });
    this.photo = this.selection.place?.photo ?? this.photo;
    this.drawing = false;
    this.#changed();
  }

  show(photo) {
    const here = this.outlinesIn(photo).find(({ fdi }) => fdi && fdi === this.selection.fdi);
    if (here) this.selection = { fdi: here.fdi, place: here.place };
    this.photo = photo;
    this.#changed();
  }

  setDrawing(drawing) {
    this.drawing = drawing;
    this.#changed();
  }

  update(view, selection = this.selection) {
    const before = this.view.visit.revision;
    if (view.visit.revision < before) return;
    this.view = view;
    this.selection = this.#resolved(selection);
    if (!view.chart.photo_ids.includes(this.photo)) [this.photo] = view.chart.photo_ids;
    this.#changed();
    const theirs = view.history.filter(({ revision, author }) => revision > before && author !== preferences.clinician);
    if (theirs.length) this.dispatchEvent(new CustomEvent("theirs", { detail: theirs }));
  }

  reload() { return this.#inTurn(async () => this.update(await api.get(`/visits/${this.id}`))); }

  /** `revision` is for a dialog, which was opened on an earlier one. `then` is selected afterwards. */
  send(edit, { revision, then } = {}) {
    return this.#post(() => ["/corrections", { edit, revision: revision ?? this.view.visit.revision }], then);
  }

  /** The revision that Undo, or Redo, would take back: always the user's own. */
  reversible(redo) {
    const { history, standing } = this.view;
    const own = history.filter(({ author, revision }) => author === preferences.clinician && standing.includes(revision));
    const isEdit = ({ undoes }) => undoes === null;
    if (!redo) return own.findLast(isEdit)?.revision;
    const lastEdit = history.findLast((one) => one.author === preferences.clinician && isEdit(one))?.revision;
    return own.findLast(({ undoes, revision }) =>
      revision > lastEdit && undoes !== null && isEdit(history.find((one) => one.revision === undoes)))?.revision;
  }

  /** `which` is asked only once earlier edits have been answered. */
  undo(which) {
    return this.#post(() => which() && [`/corrections/${which()}/undo`]);
  }

  // Keys can be pressed faster than the server answers, so requests go one after another.
  #inTurn(work) {
    const turn = this.#queue.then(work);
    this.#queue = turn.catch(() => {});
    return turn;
  }

  #post(prepare, then) {
    return this.#inTurn(async () => {
      await clinician();
      const [path, body] = prepare() ?? [];
      if (!path) return null;
      try {
        const view = await api.post(`/visits/${this.id}${path}`, body);
        this.update(view, then);
        return view.history.at(-1);
      } catch (error) {
        if (error.status === 409) this.update(await api.get(`/visits/${this.id}`));
        throw error;
      }
    });
  }

  /** A selected outline stays selected when its number changes. */
  #resolved({ fdi, place }) {
    const [first] = fdi ? this.entry(fdi).sightings : [];
    const outline = this.outlineAt(place) ?? (first && this.outline(first));
    return outline ? { fdi: outline.fdi, place: outline.place } : { fdi, place: null };
  }

  #changed() { this.dispatchEvent(new Event("change")); }
}
