"""Settings, read from `REA_*` variables."""

import os
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from rea.errors import Invalid


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="REA_", env_ignore_empty=True, frozen=True)

    data_dir: Path = user_data_path("rea-engine")
    database_url: str | None = Field(default=None, repr=False)
    broker_url: str | None = Field(default=None, repr=False)
    public_url: str | None = None

    # Each is a name on the Hugging Face hub, or a folder.
    detector: str = "facebook/detr-resnet-50"
    segmenter: str = "facebook/sam2.1-hiera-tiny"
    namer: str = "google/siglip-base-patch16-224"

    job_lease_seconds: float = Field(default=20, ge=1)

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


def load_settings() -> Settings:
    """Variables win over files of the same name in the folder `REA_SECRETS_DIR`."""
    try:
        return Settings(_secrets_dir=os.environ.get("REA_SECRETS_DIR"))
    except ValidationError as error:
        faults = (f"REA_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise Invalid("; ".join(faults)) from error


def bundled(folder: str) -> Path:
    """A folder that a wheel carries inside the package, and a checkout at its top."""
    package = Path(__file__).parent
    inside = package / "bundled" / folder
    return inside if inside.exists() else package.parents[1] / folder
