"""Optional parts of the installation."""

from importlib.util import find_spec

from kokoro.core.errors import KokoroError


def require_extra(extra: str, *modules: str) -> None:
    if missing := [name for name in modules if find_spec(name) is None]:
        raise KokoroError(
            f"This needs {' and '.join(missing)}, from the optional `{extra}` extra.",
            f"Run: pip install 'kokoro-russian[{extra}]'",
        )
