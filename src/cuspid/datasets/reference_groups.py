"""Copy groups from a table, such as the `files.csv` of an earlier audit."""

from dataclasses import replace
from pathlib import Path

from cuspid.datasets.dataset import Dataset
from cuspid.datasets.groups import number_keys
from cuspid.datasets.names import shown_path
from cuspid.datasets.tables import find_column, read_tables
from cuspid.errors import CuspidError


def groups_from_table(dataset: Dataset, path: Path) -> Dataset:
    """Set each sample's group from the columns `path` (from the data's root) and `group`."""
    table = read_tables(
        path,
        lambda cells: None not in (find_column(cells, ["path"]), find_column(cells, ["group"])),
        "the columns path and group",
    )[0]
    name, group = table.column("path"), table.column("group")
    given = {row[name].replace("\\", "/").removeprefix("'"): row[group] for row in table.rows}
    names = [shown_path(sample.path, dataset.root) for sample in dataset.samples]
    if absent := [name for name in names if not given.get(name)]:
        raise CuspidError(
            f"{path.name} gives no group for {len(absent)} file(s), such as {absent[0]}. "
            "Run `cuspid audit` on this data for a whole table."
        )
    groups = number_keys(given[name] for name in names)
    samples = (replace(s, group=g) for s, g in zip(dataset.samples, groups, strict=True))
    return replace(dataset, samples=tuple(samples))
