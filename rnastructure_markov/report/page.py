"""Self-contained HTML pages. A page's template extends `templates/base.html`."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from rnastructure_markov import __version__
from rnastructure_markov.plots.figures import svg_text


def _sentence(message: str) -> Markup:
    """A message as a sentence, with the command-line options in it set as code."""
    text = escape(message[:1].upper() + message[1:] + ("" if message.endswith(".") else "."))
    return Markup(
        re.sub(r"--[a-z][a-z-]+( -?\d+)?", r'<code class="option">\g<0></code>', str(text))
    )


_PAGES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
# matplotlib escapes the text that it writes into SVG.
_PAGES.filters["svg"] = lambda figure: Markup(svg_text(figure))
_PAGES.filters["sentence"] = _sentence
_PAGES.filters["thousands"] = "{:,}".format
_PAGES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}


def render_page(template: str, **context: Any) -> str:
    """Fill a template. Text is escaped, and `{{ figure | svg }}` embeds a matplotlib figure."""
    return _PAGES.get_template(template).render(version=__version__, **context)
