"""A tool whose contract is read from an OpenAPI file when the configuration loads."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agents.settings import HttpUrl, Settings
from agents.tools.openapi.api import NO_SERVER, Api
from agents.tools.openapi.files import Unusable, mapping


class Reference(Settings):
    file: str
    operation: str
    base_url: HttpUrl | None = None


@lru_cache(maxsize=32)
def _api(file: Path, version: tuple[int, int]) -> Api | str:
    """The file, or why it cannot be read. `version` keeps an edited file out of the cache."""
    try:
        return Api(file)
    except Unusable as error:
        return str(error)


def expanded(block: dict[str, Any], folder: Path) -> dict[str, Any]:
    own = dict(block)
    try:
        reference = Reference.model_validate(own.pop("openapi"))
        file = folder / reference.file
        status = file.stat()
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = ".".join(map(str, ("openapi", *first["loc"])))
        raise Unusable(f"{where}: {first['msg']}; the keys are file, operation and base_url") from None
    except OSError as error:
        raise Unusable(f"cannot read {error.filename}: {error.strerror}") from None
    api = _api(file, (status.st_mtime_ns, status.st_size))
    if isinstance(api, str):
        raise Unusable(api)
    contract = api.contract(api.find(reference.operation), reference.base_url)
    http = contract["http"] | mapping(own.get("http"))
    if str(http["url"]).startswith(NO_SERVER):
        raise Unusable(f"{reference.file} gives no full server address; add base_url under openapi")
    if own.keys() & {"input", "output"}:
        contract.pop("examples", None)  # they fit the file's schemas
    return contract | own | {"http": http}
