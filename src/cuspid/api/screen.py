"""`cuspid.screen`: folders of photos to charts, reports and a cohort workbook."""

import errno
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from cuspid.api.cohort.job import Job, Outcome, Settings, attempt, warm_up
from cuspid.api.cohort.outcome import Screening, sum_up
from cuspid.api.cohort.plan import is_finished, plan
from cuspid.api.outputs import check_writable
from cuspid.api.predict import Paths, as_paths
from cuspid.dental.notation import Notation
from cuspid.dental.terms import Occlusal
from cuspid.errors import CuspidError, check_choice
from cuspid.files import claimed, real
from cuspid.progress import track
from cuspid.screening.batch import WORKERS, side_by_side
from cuspid.screening.discovery import Cohort, Problem, discover
from cuspid.screening.models import Models
from cuspid.screening.results import folder_names, publish


def screen(
    folder: Path | str,
    out: Path | str,
    *,
    occlusal: Occlusal | None = None,
    roster: Path | str | None = None,
    model: Paths | None = None,
    notation: Notation = "fdi",
    scheduler: str | None = None,
    synthetic: bool = False,
) -> Screening:
    """Screen one patient's folder of photos, or every such folder within `folder`.

    Patients whom an earlier run finished are skipped, unless their photos, the models or the
    settings have changed. A patient who fails does not raise: see the result's `failed`.
    """
    check_choice("way of taking occlusal photos", occlusal, Occlusal)
    check_choice("notation", notation, Notation)
    out, runs = Path(out), as_paths(model)
    cohort = discover(Path(folder), ignore=(out, *as_paths(roster), *runs))
    folders = folder_names([patient.id for patient in cohort.patients])
    _keep_apart(out, folders, cohort)
    entries = {}
    if roster is not None:
        from cuspid.datasets.roster import match_roster

        entries = match_roster(Path(roster), cohort)
    models = Models.load(runs)
    check_writable(out)
    screening = Screening(out, problems=cohort.problems)

    jobs = plan(cohort.patients, entries, occlusal, Settings(models.digest, notation, synthetic))
    with claimed(out):
        skipped = {
            job.patient.id for job in jobs if is_finished(job, out / folders[job.patient.id])
        }
        to_do = [job for job in jobs if job.patient.id not in skipped]
        with closing(_run(to_do, models, runs, scheduler)) as outcomes:
            for job, outcome in track(outcomes, "Screening", len(to_do)):
                if failure := _save(outcome, out / folders[job.patient.id]):
                    screening.problems.append(Problem(job.patient.id, failure, failed=True))
                    del folders[job.patient.id]
        sum_up(screening, folders, skipped, notation)
    return screening


def _keep_apart(out: Path, folders: Mapping[str, Path], cohort: Cohort) -> None:
    """Results may lie inside the input, but never in a folder of photos."""
    inputs = {real(patient.path) for patient in cohort.patients}
    for target in (out, *(out / folder for folder in folders.values())):
        if real(target) in inputs:
            raise CuspidError(
                f"The results would go in among the photos of {target}. "
                "Give --out a folder of its own."
            )


def _run(
    jobs: Sequence[Job], models: Models, runs: Sequence[Path], scheduler: str | None
) -> Generator[tuple[Job, Outcome]]:
    if scheduler and jobs:
        from cuspid.api.cohort.cluster import run_on_cluster

        yield from run_on_cluster(scheduler, jobs, runs)
    elif 0 < len(jobs) < WORKERS:
        warm_up(models)
        yield from ((job, attempt(job, models, threaded=True)) for job in jobs)
    else:
        yield from side_by_side(lambda job: (job, attempt(job, models)), jobs)


def _save(outcome: Outcome, folder: Path) -> str | None:
    """Publish a patient's files, or say why there are none."""
    if isinstance(outcome, str):
        return outcome
    try:
        publish(folder, outcome)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise CuspidError(
                f"The disk of {folder} is full. Finished patients are saved: make room, and run "
                "the command again to go on."
            ) from error
        return (
            f"Cannot write to {folder} ({error.strerror}). Close any report that is open, check "
            "the folder's permissions, and screen again."
        )
    return None
