"""The wall time and peak memory of one whole process.

The process is started by a fresh, bare Python running this file, since on Linux a child's peak memory starts from
that of the process that forked it.
"""

import json
import os
import resource
import subprocess
import sys
import time
from typing import NamedTuple

QUIET = {"DO_NOT_TRACK": "1", "SODA_CORE_TELEMETRY_ENABLED": "false", "NO_COLOR": "1"}


class Measured(NamedTuple):
    seconds: float
    mebibytes: float
    code: int
    out: str
    errors: str


def measure(command, folder):
    launch = [sys.executable, "-S", __file__, *map(str, command)]
    return Measured(*json.loads(subprocess.check_output(launch, cwd=folder, env=os.environ | QUIET)))


if __name__ == "__main__":
    start = time.perf_counter()
    done = subprocess.run(sys.argv[1:], capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps(Measured(seconds, peak, done.returncode, done.stdout, done.stderr)))
