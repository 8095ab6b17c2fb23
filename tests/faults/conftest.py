from tests.api.conftest import (  # noqa: F401
    ana,
    ben,
    connect,
    image,
    installation,
    join,
    models,
    project,
    work,
)
