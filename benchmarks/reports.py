"""CPU time of one patient's HTML and PDF, with their imports and font search, from a cold start.

    python benchmarks/reports.py [RESULT.json] [--name NAME]

Without a result it screens the demo first. Decoding is not timed: screening has done it already.
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cuspid
from cuspid.photos import load_photo
from cuspid.screening.patient import PatientRecord

RUNS = 5


def cold_seconds(result: Path, name: str) -> float:
    record = PatientRecord.model_validate_json(result.read_bytes())
    record = record.model_copy(update={"patient": record.patient.model_copy(update={"name": name})})
    photos = [load_photo(Path(record.source.folder, photo.path), 1400) for photo in record.photos]
    start = time.process_time()
    from cuspid.reports.html import patient_html
    from cuspid.reports.patient import patient_report
    from cuspid.reports.pdf import patient_pdf

    report = patient_report(record, photos)
    patient_html(report)
    patient_pdf(report)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path, nargs="?")
    parser.add_argument("--name", default="Ana", help="one in another script needs a font search")
    options = parser.parse_args()
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as scratch, fresh:
        result = options.result or cuspid.demo(scratch).report.with_name("result.json")
        seconds = list(fresh.map(cold_seconds, [result] * RUNS, [options.name] * RUNS))
    print(f"HTML and PDF: {statistics.median(seconds):.2f} s of CPU, the median of {RUNS}")


if __name__ == "__main__":
    main()
