"""Commands that set their process up themselves.

`preexec_fn` would fork pytest, and with it the threads of gRPC, which then write to stderr.
"""

import sys
from pathlib import Path

COREF = Path(sys.executable).with_name("coref")


def coref_after(code):
    whole = f"import os, resource, signal, sys\n{code}\nos.execv(sys.argv[1], sys.argv[1:])"
    return sys.executable, "-c", whole, COREF


# A shell ignores these in background jobs.
AT_A_TERMINAL = coref_after(
    "for s in signal.SIGINT, signal.SIGHUP: signal.signal(s, signal.SIG_DFL)"
)
