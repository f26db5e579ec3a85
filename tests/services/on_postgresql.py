"""`python -m tests.services.on_postgresql ARGUMENTS` is pytest on a PostgreSQL of its own."""

import os
import subprocess
import sys

from tests.support.services import postgresql

if __name__ == "__main__":
    with postgresql() as url:
        env = os.environ | {"TEST_DATABASE_URL": f"{url}/postgres"}
        sys.exit(
            subprocess.run([sys.executable, "-m", "pytest", *sys.argv[1:]], env=env).returncode
        )
