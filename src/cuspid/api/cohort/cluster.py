"""Running jobs on the user's own Dask cluster.

Photos travel with their job and the finished files travel back, so workers need no shared disk,
and only this process writes results.
"""

import contextlib
import itertools
import logging
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import cuspid
from cuspid.api.cohort.job import Job, JobPhoto, Outcome, attempt
from cuspid.errors import CuspidError
from cuspid.screening.models import Models

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10
MOST_JOBS_IN_FLIGHT = 64


def run_on_cluster(
    address: str, jobs: Sequence[Job], runs: Sequence[Path]
) -> Generator[tuple[Job, Outcome]]:
    """Each job with its outcome, as they finish. The job of a worker that dies goes to another."""
    try:
        import dask
        import distributed
    except ImportError:
        raise CuspidError("--scheduler needs Dask: pip install 'cuspid[cluster]'") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise CuspidError(
            f"No Dask scheduler answers at {address} ({error}). Check the address, such as "
            "tcp://host:8786, and that `dask scheduler` is running there."
        ) from None

    run_paths = tuple(str(run.absolute()) for run in runs)
    waiting = iter(jobs)
    running: dict[object, Job] = {}
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):
        finished = distributed.as_completed(loop=client.loop)

        def top_up() -> None:
            # Two jobs a thread keep the workers busy, and few photos in memory.
            wanted = min(max(2 * sum(client.nthreads().values()), 2), MOST_JOBS_IN_FLIGHT)
            for job in itertools.islice(waiting, max(wanted - len(running), 0)):
                work = partial(_work, _with_content(job), run_paths, cuspid.__version__)
                future = client.submit(work, pure=False)
                running[future] = job
                finished.add(future)

        try:
            if not client.nthreads():
                log.warning("Waiting for a worker to join the cluster at %s.", address)
            top_up()
            for future in finished:
                try:
                    outcome = future.result()
                except distributed.KilledWorker:
                    outcome = "Several workers died on this patient. Try this folder by itself."
                yield running.pop(future), outcome
                top_up()
        except ImportError as error:
            raise CuspidError(f"A worker lacks {error.name}. Install Cuspid on each.") from None
        except (CancelledError, OSError):
            raise CuspidError(
                f"The scheduler at {address} was lost. Finished patients are saved: "
                "run the command again to go on."
            ) from None


def _with_content(job: Job) -> Job:
    def filled(photo: JobPhoto) -> JobPhoto:
        content = b""
        with contextlib.suppress(OSError):
            content = Path(job.folder, photo.name).read_bytes() if photo.sha256 else b""
        return replace(photo, content=content)

    return replace(job, photos=tuple(map(filled, job.photos)))


def _work(job: Job, runs: tuple[str, ...], version: str) -> Outcome:
    """On a worker. It raises only for a fault of the cluster, which stops the run."""
    return attempt(job, _same_models(runs, job.settings.models_digest, version))


@cache
def _same_models(runs: tuple[str, ...], digest: str, version: str) -> Models:
    cure = "Install the same Cuspid on each worker, with each --model at the same path."
    try:
        models = Models.load(runs)
    except CuspidError as error:
        raise CuspidError(f"On a worker: {error} {cure}") from None
    if (models.digest, cuspid.__version__) != (digest, version):
        raise CuspidError(f"A worker has other models or another version of Cuspid. {cure}")
    return models
