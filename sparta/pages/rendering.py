"""Templates, style and scripts, put together as one file."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sparta.highlighting import colour_of


def render(template: str, **values: Any) -> bytes:
    environment = Environment(
        loader=PackageLoader("sparta.pages", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters.update(colour=colour_of, thousands="{:,}".format)
    return environment.get_template(template).render(values).encode("utf-8", "backslashreplace")
