import os
import shutil
import subprocess
import sys

import pytest

from tests.corpora import ROOT, unavailable


@pytest.mark.slow
def test_hosts_that_share_only_s3_give_the_local_bytes_in_spite_of_faults(corpora, tmp_path):
    if not all(map(shutil.which, ("java", "mvn", "weed", "ip"))) or os.geteuid() != 0:
        unavailable("several hosts need root, ip, weed, Java and mvn")
    script = sys.executable, ROOT / "scripts/several_hosts.py"
    command = *script, corpora, "--words", "1000000", "--quick", "--keep", tmp_path
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
