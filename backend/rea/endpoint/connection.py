"""Which endpoint is in use: the one that the variables name, else the one that an admin set, else none."""

from pydantic import SecretStr
from sqlalchemy import delete
from sqlalchemy.orm import Session

from rea.config import Settings
from rea.endpoint.schemas import Endpoint
from rea.endpoint.tables import StoredEndpoint
from rea.errors import Conflict
from rea.storage.files import Storage, replacing

_ROW = 1


def current(session: Session, settings: Settings) -> Endpoint | None:
    if endpoint := from_variables(settings):
        return endpoint
    stored = session.get(StoredEndpoint, _ROW)
    return with_stored_key(stored.settings, settings) if stored else None


def from_variables(settings: Settings) -> Endpoint | None:
    if settings.vlm_base_url and settings.vlm_model:
        return Endpoint(
            base_url=settings.vlm_base_url,
            model=settings.vlm_model,
            api_key=settings.vlm_api_key,
            concurrency=settings.vlm_concurrency,
            timeout_seconds=settings.vlm_timeout_seconds,
            cap_field=settings.vlm_cap_field,
        )
    return None


def with_stored_key(endpoint: Endpoint, settings: Settings) -> Endpoint:
    """A key goes only to the address that it was given for."""
    path = Storage(settings.data_dir).endpoint_key
    address, _, key = (path.read_text() if path.exists() else "").partition("\n")
    if endpoint.api_key is None and address == endpoint.base_url:
        return endpoint.model_copy(update={"api_key": SecretStr(key)})
    return endpoint


def store(session: Session, settings: Settings, endpoint: Endpoint | None) -> None:
    if settings.vlm_base_url:
        raise Conflict("REA_VLM_BASE_URL sets the endpoint here. Change the variables, and restart.")
    path = Storage(settings.data_dir).endpoint_key
    if endpoint and (key := with_stored_key(endpoint, settings).api_key):
        with replacing(path) as partial:
            partial.touch(0o600)
            partial.write_text(f"{endpoint.base_url}\n{key.get_secret_value()}")
    else:
        path.unlink(missing_ok=True)
    session.execute(delete(StoredEndpoint))
    if endpoint:
        session.add(StoredEndpoint(id=_ROW, settings=endpoint.model_copy(update={"api_key": None})))
