"""`cuspid.teach`: add a class to a DCHP run from a few photos, without retraining."""

from pathlib import Path

from cuspid.api.evaluate import open_model
from cuspid.api.outputs import new_folder
from cuspid.api.predict import Paths, photos_in
from cuspid.api.train import require_training
from cuspid.training.run import Run


def teach(run: Path | str | Run, photos: Paths, *, name: str, out: Path | str) -> Run:
    """Write to `out` a model that also knows `photos` as the class `name`. `run` is untouched."""
    require_training()
    earlier, folder = Run.of(open_model(run)), new_folder(out, "taught")
    found = photos_in(photos)
    from cuspid.training.papers.teach import teach_class

    return teach_class(earlier, found, name, folder)
