"""`cuspid.audit`: the copies, leaks, conflicts and shortcuts in a data set."""

from pathlib import Path

from cuspid.api.outputs import new_folder, write_files
from cuspid.datasets import read_dataset
from cuspid.datasets.audit import Audit
from cuspid.datasets.classes import ClassMap
from cuspid.files import real
from cuspid.reports.audit import audit_html, files_csv


def audit(
    data: Path | str, out: Path | str | None = None, *, class_map: ClassMap | None = None
) -> Audit:
    """Audit a data set. With `out`, a new or empty folder, write `files.csv` and `report.html`."""
    folder = None if out is None else new_folder(out, "audit")
    result = Audit.of(read_dataset(data, class_map))
    if folder:
        name = real(Path(data)).name
        write_files(
            folder, {"files.csv": files_csv(result), "report.html": audit_html(result, name)}
        )
    return result
