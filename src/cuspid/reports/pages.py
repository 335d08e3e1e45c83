"""The one Jinja environment. Every page that it renders is a single file that needs no network."""

import base64
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

import cuspid
from cuspid.reports.palette import PALETTE


def data_uri(content: bytes, media_type: str = "image/jpeg") -> str:
    """An address that holds the encoded picture itself, for `<img src>`."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode('ascii')}"


@cache
def environment() -> Environment:
    """Everything put into a template is escaped, and a misspelt name is an error."""
    env = Environment(
        loader=PackageLoader("cuspid.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    env.globals.update(palette=PALETTE, version=cuspid.__version__)
    env.filters.update(data_uri=data_uri, percent="{:.0%}".format)
    return env


def render(template: str, **context: object) -> str:
    """Fill a template from `reports/templates`."""
    return environment().get_template(template).render(context)
