"""Serves some tables from S3 on loopback, until its input is closed.

It prints the environment that a client needs, as a line of JSON. Usage: lake.py TABLE...
"""

import json
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "e2e/storage"))

from servers import S3

if __name__ == "__main__":
    with ExitStack() as stack:
        s3 = S3(stack, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        for table in map(Path, sys.argv[1:]):
            s3.upload(table, table.name)
        os.sync()
        print(json.dumps(s3.environment() | {"AWS_EC2_METADATA_DISABLED": "true"}), flush=True)
        sys.stdin.read()
