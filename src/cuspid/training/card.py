"""The model card that goes with each bundle."""

import json

from cuspid.bundle import Figure, Manifest


def model_card(manifest: Manifest) -> str:
    width, height = manifest.preprocessing.size
    lines = [
        f"# {manifest.version}",
        "",
        manifest.intended_use,
        "",
        f"- Role: {manifest.role}",
        f"- Labels: {', '.join(manifest.labels)}",
        f"- Input: {width} x {height} pixels",
        f"- Thresholds: {json.dumps(manifest.thresholds)}",
        f"- Data: {json.dumps(manifest.data)}",
        "",
        "## Measured on the test part",
        "",
        "**Leaky:** the split was random by file, so these figures overstate the model."
        if manifest.leaky
        else "No test photo has a known copy, or its patient, in training.",
        "",
        "| Figure | Value (95% interval) |",
        "|---|---|",
        *(f"| {name} | {describe(figure)} |" for name, figure in manifest.quality.items()),
    ]
    return "\n".join(lines) + "\n"


def describe(figure: Figure) -> str:
    interval = "" if figure.low is None else f" ({figure.low:.3f} to {figure.high:.3f})"
    return f"{figure.value:.3f}{interval}"
