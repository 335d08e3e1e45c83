"""The web app: a JSON API over `cuspid.api.clinic`, and the pages that use it."""
