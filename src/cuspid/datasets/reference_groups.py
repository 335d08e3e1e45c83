"""Copy groups from a table, such as the `files.csv` of an earlier audit."""

import logging
from dataclasses import replace
from pathlib import Path

from cuspid.datasets.dataset import Dataset
from cuspid.datasets.groups import number_keys
from cuspid.datasets.names import listed, shown_path
from cuspid.datasets.tables import find_column, read_tables
from cuspid.errors import CuspidError

log = logging.getLogger(__name__)


def groups_from_table(dataset: Dataset, path: Path) -> Dataset:
    """Set each sample's group from the columns `path` (from the data's root) and `group`.

    The columns `scene` and `original` (`yes` or `no`) are used if the table has them.
    """
    table = read_tables(
        path,
        lambda cells: None not in (find_column(cells, ["path"]), find_column(cells, ["group"])),
        "the columns path and group",
    )[0]
    name, group, scene, original = map(table.column, ("path", "group", "scene", "original"))
    given = {row[name].replace("\\", "/").removeprefix("'"): row for row in table.rows}
    names = [shown_path(sample.path, dataset.root) for sample in dataset.samples]
    if absent := [name for name in names if name not in given or not given[name][group]]:
        raise CuspidError(
            f"{path.name} gives no group for {len(absent)} file(s), such as {absent[0]}. "
            "Run `cuspid audit` on this data for a whole table."
        )
    problem = table.column("problem")
    unreadable = dict.fromkeys(n for n in names if given[n][problem].startswith("unreadable"))
    kept = [s for s, name in zip(dataset.samples, names, strict=True) if name not in unreadable]
    rows = [given[name] for name in names if name not in unreadable]
    groups = number_keys(row[group] for row in rows)
    scenes = number_keys((row[scene], "" if row[scene] else row[group]) for row in rows)
    samples = (
        replace(sample, group=groups[i], scene=scenes[i], original=rows[i][original] != "no")
        for i, sample in enumerate(kept)
    )
    notes = listed("Left out, files that cannot be read", list(unreadable))
    for note in notes:
        log.info(note)
    return replace(dataset, samples=tuple(samples), notes=(*dataset.notes, *notes))
