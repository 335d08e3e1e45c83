"""One training loop, and the recipes that it runs."""

import os

# Read when the hub's client is imported: a download of weights says nothing more about the user.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
