"""Writes a migration for the differences between the tables and the latest schema.

python migrations/new.py "Add prompts"
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from alembic import command

from rea.config import Settings
from rea.db.migrate import alembic_config
from rea.installation import Installation

if __name__ == "__main__":
    number = len(list(Path(__file__).with_name("versions").glob("*.py"))) + 1
    with TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), database_url=None)
        with Installation.open(settings) as installation, installation.db.engine.connect() as connection:
            command.revision(
                alembic_config(connection), sys.argv[1], autogenerate=True, rev_id=f"{number:04}"
            )
