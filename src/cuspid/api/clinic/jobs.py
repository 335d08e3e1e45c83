"""Long work in the background, one job at a time, a patient at a time."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from cuspid.api.clinic.clinic import Clinic
from cuspid.errors import CuspidError
from cuspid.screening.batch import side_by_side
from cuspid.screening.discovery import Problem
from cuspid.store.errors import Conflict, StorageFault

log = logging.getLogger(__name__)

Step = Callable[[list[Problem]], bool]
"""Does one patient, adds what the user must be told, and says whether anything changed."""


@dataclass
class Work:
    title: str
    steps: Sequence[tuple[str, Step]]
    """Each with its patient's name."""
    problems: list[Problem] = field(default_factory=list)


class Progress(BaseModel):
    title: str
    state: Literal["running", "done", "stopped", "failed"] = "running"
    total: int
    done: int = 0
    unchanged: int = 0
    problems: list[Problem]


class Job:
    def __init__(self, work: Work) -> None:
        self._steps = work.steps
        self.progress = Progress(title=work.title, total=len(work.steps), problems=work.problems)
        self.stopping = threading.Event()

    def run(self) -> Progress:
        """A patient who fails does not stop the rest, but a failing disk does."""
        progress = self.progress
        steps = (step for step in self._steps if not self.stopping.is_set())
        try:
            for changed, problems in side_by_side(self._attempt, steps):
                progress.problems = [*progress.problems, *problems]
                progress.unchanged += not changed and not problems
                progress.done += 1
            progress.state = "done" if progress.done == progress.total else "stopped"
        except (StorageFault, OSError) as error:
            fault = error if isinstance(error, StorageFault) else StorageFault(error.strerror)
            progress.problems = [Problem("Stopped", str(fault), failed=True), *progress.problems]
            progress.state = "failed"
        return progress

    def _attempt(self, named: tuple[str, Step]) -> tuple[bool, list[Problem]]:
        name, step = named
        problems: list[Problem] = []
        try:
            return step(problems), problems
        except (StorageFault, OSError):
            raise
        except CuspidError as error:
            text = str(error)
        except Exception as error:
            log.debug("%s failed", name, exc_info=True)
            text = f"It failed ({type(error).__name__}: {error}). Try this patient alone."
        return False, [*problems, Problem(name, text, failed=True)]


class Background:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._current: tuple[Job, threading.Thread] | None = None

    @property
    def progress(self) -> Progress | None:
        return self._current[0].progress if self._current else None

    def start(self, work: Work) -> Progress:
        with self._lock:
            if self.progress and self.progress.state == "running":
                raise Conflict(f"{self.progress.title} is still running. Wait for it, or stop it.")
            job = Job(work)
            self._current = job, threading.Thread(target=job.run, daemon=True)
            self._current[1].start()
            return job.progress

    def stop(self) -> None:
        """Returns once the patients in hand are saved."""
        if self._current:
            job, thread = self._current
            job.stopping.set()
            thread.join()


def screening_again(clinic: Clinic) -> Work:
    """Of every visit that is not signed off."""

    def step(visit: int) -> Step:
        def again(_: list[Problem]) -> bool:
            before = clinic.visit(visit)
            if before.chart.signed:  # since the job began
                return False
            return clinic.screen_again(visit).chart.screenings != before.chart.screenings

        return again

    open_visits = clinic.visits_at("review")
    return Work("Screening again", [(f"Visit {visit}", step(visit)) for visit in open_visits])
