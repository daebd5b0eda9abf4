"""Model files: one JSON object, whose `kind` says which model reads its other fields."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.protection import will_read

FORMAT = "rnastructure-markov model"
VERSION = 1


def read_model_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    will_read(path)
    try:
        fields = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(error.strerror or str(error), path) from None
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "it isn't JSON")
        line = getattr(error, "lineno", None)
        raise InputError(f"not a model file: {reason}", path, line) from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise InputError("not a model file; `rnamarkov train` writes one", path)
    if fields.get("version") != VERSION:
        raise InputError(
            f"the model file has version {fields.get('version')}; this release reads {VERSION}",
            path,
        )
    return fields


def format_model_file(kind: str, fields: Mapping[str, Any]) -> str:
    """Return the file's text, a field a line."""
    document = {"format": FORMAT, "version": VERSION, "kind": kind, **fields}
    lines = (f" {json.dumps(k)}: {json.dumps(v, allow_nan=False)}" for k, v in document.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"
