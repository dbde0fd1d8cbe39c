"""A database's URL as domain.yaml holds it: with the name of a variable in place of each secret."""

import os
import re
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError

from ...errors import InputError

VARIABLE = "REJOINDER_TABLE_PASSWORD"
# Only variables named for this purpose, so that a run from elsewhere can send no other to its host.
_PLACEHOLDER = re.compile(rf"\$\{{({VARIABLE}\w*)\}}")
_SECRET = re.compile(r"(password|passwd|pwd|secret|token|credential|api_?key)\w*=", re.IGNORECASE)
_FORMS = (
    "write it as sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME, with any @ in the password as %40"
)


def parsed(address: str, folder: Path) -> sa.URL:
    """A SQLite file is looked for from `folder`."""
    try:
        url = sa.make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or (url.host and "@" in f"{url.host}{url.database}"):  # then part of it is the password
        raise InputError(f"the table's address is not a database's URL: {_FORMS}")
    if url.drivername in ("http", "https", "ftp", "s3", "file"):
        raise InputError("the table's address is that of a file, not of a database: give a copy's path")
    if url.get_backend_name() == "sqlite":
        file = (url.database or "").removeprefix("file:" if "uri" in url.query else "")
        return sa.URL.create(url.drivername, database=str((folder / file).resolve()))
    return url


def of_file(path: str) -> str:
    return sa.URL.create("sqlite", database=path).render_as_string()


def secrets_in(url: sa.URL) -> dict[str | None, str]:
    """By the name of their option. That of the password itself is None."""
    options = {name: values[-1] for name, values in url.normalized_query.items()}
    found: dict[str | None, str] = {None: str(url.password)} if url.password else {}
    return found | {name: value for name, value in options.items() if _SECRET.search(f"{name}={value}")}


def portable(address: str, folder: Path) -> tuple[str, list[str]]:
    """The address to write down, which holds no secret and works from any folder, and its variables."""
    url = parsed(address, folder)
    names = {
        option: found[1]
        if (found := _PLACEHOLDER.fullmatch(secret))
        else VARIABLE + f"_{place + 1}" * bool(place)
        for place, (option, secret) in enumerate(secrets_in(url).items())
    }
    text = _with(url, {option: f"${{{name}}}" for option, name in names.items()}).render_as_string(False)
    for name in names.values():
        text = text.replace(quote(f"${{{name}}}"), f"${{{name}}}")
    return text, list(names.values())


def check_no_secret(address: str) -> None:
    if not all(map(_PLACEHOLDER.fullmatch, secrets_in(parsed(address, Path())).values())):
        raise InputError(
            f"the table's address holds a password, which would be copied into every run: write "
            f"${{{VARIABLE}}} in its place, and set that variable"
        )


def resolved(url: sa.URL) -> sa.URL:
    """With the secrets filled in from the environment."""
    names = {
        o: found[1] for o, secret in secrets_in(url).items() if (found := _PLACEHOLDER.fullmatch(secret))
    }
    if missing := [name for name in names.values() if name not in os.environ]:
        raise InputError(f"{shown(url)} needs its password: set the environment variable {missing[0]}")
    return _with(url, {option: os.environ[name] for option, name in names.items()})


def shown(url: sa.URL) -> str:
    """For messages."""
    return url.database or "" if url.get_backend_name() == "sqlite" else str(url.set(query={}))


def _with(url: sa.URL, secrets: dict[str | None, str]) -> sa.URL:
    options = {name: value for name, value in secrets.items() if name}
    return url.set(password=secrets.get(None)).update_query_dict(options)
