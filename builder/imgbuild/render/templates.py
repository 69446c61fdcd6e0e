"""Jinja, set up for Dockerfiles."""

import re
import shlex
import traceback
from functools import cache

import jinja2

from imgbuild.errors import Failed
from imgbuild.files import shipped
from imgbuild.recipe.model import Step


def quoted(text: str) -> str:
    """A value for ENV or LABEL, which would otherwise expand variables and end at a quote."""
    if re.search(r"[\n\r\0]", text):
        raise ValueError(f"a Dockerfile cannot hold the line break in {text!r}")
    return '"' + re.sub(r'[\\"$]', r"\\\g<0>", text) + '"'


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(shipped() / "dockerfiles"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"quoted": quoted, "shell": shlex.quote, "text": step_text}
    return environment


def step_text(step: Step) -> str:
    """The step's instructions. Its template sees the step, its values and the macros."""
    macros = _environment().get_template("macros.j2").module
    return fill(f"steps/{step.template}.j2", step=step, **vars(macros), **step.values).strip()


def fill(template: str, **values: object) -> str:
    try:
        return _environment().get_template(template).render(values)
    except (jinja2.TemplateError, ValueError) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".j2")]
        place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else template
        raise Failed(f"{place}: cannot render: {error}") from None
