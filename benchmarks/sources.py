"""False findings on healthy mouths from a source that the conditions recipe has not seen.

    python benchmarks/sources.py RUN SOURCE...

RUN is a run of a conditions recipe. It is trained again without each SOURCE, a folder of its
photos, and then shown that folder's healthy ones.
"""

import argparse
import tempfile
from pathlib import Path

from cuspid.datasets import Dataset, Sample
from cuspid.dental.terms import CONDITIONS
from cuspid.evaluation import assess
from cuspid.training.card import describe
from cuspid.training.pipeline import train_run
from cuspid.training.registry import find_recipe
from cuspid.training.run import Run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    arguments = parser.parse_args()
    run = Run(arguments.run)
    recipe = find_recipe("conditions").changed(run.config.recipe)
    samples = [
        Sample(Path(entry.path), **entry.model_dump(exclude={"path", "sha256"}))
        for entry in run.split
    ]
    for source in arguments.sources:
        own = [s for s in samples if s.path.is_relative_to(source.absolute())]
        groups = {sample.group for sample in own}
        rest = tuple(sample for sample in samples if sample.group not in groups)
        healthy = [sample for sample in own if not sample.labels]
        with tempfile.TemporaryDirectory() as folder:
            without = train_run(recipe, Dataset(Path(), CONDITIONS, rest), Path(folder))
            clear = assess(without.bundle, healthy).figures["healthy_left_clear"]
        print(f"{source.name}: {describe(clear)} of {len(healthy)} healthy photos get no finding")


if __name__ == "__main__":
    main()
