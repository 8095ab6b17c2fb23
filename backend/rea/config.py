"""Settings, read from `REA_*` variables."""

import os
import re
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from rea import logs
from rea.errors import Invalid, explain


def _plain_url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in {"http", "https"} or not parts.hostname or parts.port == 0:
        raise ValueError("must be an address such as http://localhost:11434/v1")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("must hold no password or query, since it is shown. Give the key by itself")
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")


def _origin(url: str) -> str:
    parts = urlsplit(url.strip().rstrip("/"))
    is_origin = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    if not is_origin or any((parts.username, parts.path, parts.query, parts.fragment)):
        raise ValueError("must be an address with no path, such as https://rea.example.org")
    return parts.geturl()


def _broker(url: str) -> str:
    """Celery would take anything else for the name of a RabbitMQ host."""
    if not re.match(r"(rediss?|sqlite)://", url):
        raise ValueError("must be a URL such as redis://host/0")
    return url


def _networks(text: str) -> str:
    """uvicorn would take a mistyped one for a name, and say nothing."""
    return ",".join(str(ip_network(part.strip(), strict=False)) for part in text.split(","))


def _plain_key(key: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]{0,2000}", text := key.get_secret_value().strip()):
        raise ValueError("must be one word of ASCII characters")
    return SecretStr(text)


type BaseUrl = Annotated[str, Field(max_length=500, pattern=r"^[ -~]*$"), AfterValidator(_plain_url)]
type ApiKey = Annotated[SecretStr, AfterValidator(_plain_key)]
type ModelName = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00-\x1f]{1,300}$")]
type Concurrency = Annotated[int, Field(ge=1, le=32)]
type Timeout = Annotated[float, Field(gt=0, le=3600)]
type CapField = Literal["max_tokens", "max_completion_tokens"]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="REA_", env_ignore_empty=True, frozen=True)

    data_dir: Path = user_data_path("rea-engine")
    database_url: str | None = Field(default=None, repr=False)
    broker_url: Annotated[str, AfterValidator(_broker)] | None = Field(default=None, repr=False)
    public_url: Annotated[str, AfterValidator(_origin)] | None = None
    trusted_proxies: Annotated[str, AfterValidator(_networks)] = "127.0.0.1,::1"
    web_processes: Annotated[int, Field(ge=1, le=64)] | None = None

    log_format: Annotated[logs.Format, BeforeValidator(str.lower)] = "text"
    log_level: Annotated[logs.Level, BeforeValidator(str.lower)] = "info"

    # Each is a name on the Hugging Face hub, or a folder.
    detector: str = "facebook/detr-resnet-50"
    segmenter: str = "facebook/sam2.1-hiera-tiny"
    namer: str = "google/siglip-base-patch16-224"
    backbone: str = "facebook/detr-resnet-50"
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    full_text_encoder: str = "google-bert/bert-base-uncased"  # For SCS's full preset.

    job_lease_seconds: float = Field(default=20, ge=1)

    # An OpenAI-compatible endpoint. Set here, it overrules the one that an admin sets in the browser.
    vlm_base_url: BaseUrl | None = None
    vlm_model: ModelName | None = Field(default=None, validate_default=True)
    vlm_api_key: ApiKey | None = None
    vlm_concurrency: Concurrency = 4
    vlm_timeout_seconds: Timeout = 120
    vlm_cap_field: CapField | None = None

    @field_validator("vlm_model")
    @classmethod
    def _comes_with_address(cls, model: str | None, given: ValidationInfo) -> str | None:
        if "vlm_base_url" in given.data and bool(model) != bool(given.data["vlm_base_url"]):
            raise ValueError("set it and REA_VLM_BASE_URL together")
        return model

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().resolve()

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.data_dir / 'rea.sqlite'}"

    @property
    def broker(self) -> str:
        return self.broker_url or f"sqlite:///{self.data_dir / 'broker.sqlite'}"


VARIABLES = frozenset({*(f"REA_{name.upper()}" for name in Settings.model_fields), "REA_SECRETS_DIR"})


def load_settings() -> Settings:
    """Variables win over files of the same name in the folder `REA_SECRETS_DIR`."""
    try:
        return Settings(_secrets_dir=os.environ.get("REA_SECRETS_DIR"))
    except ValidationError as error:
        faults = (fault | {"loc": (f"REA_{str(fault['loc'][0]).upper()}",)} for fault in error.errors())
        raise Invalid(explain(faults)) from None  # The cause quotes the value, which may be a key.


def bundled(folder: str) -> Path:
    """A folder that a wheel carries inside the package, and a checkout at its top."""
    package = Path(__file__).parent
    inside = package / "bundled" / folder
    return inside if inside.exists() else package.parents[1] / folder
