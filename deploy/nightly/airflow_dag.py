"""The nightly evaluation for Airflow 3.3. Copy it to the DAGs folder."""

import subprocess
from datetime import UTC, datetime, timedelta

from airflow.sdk import dag, task
from airflow.sdk.exceptions import AirflowFailException

COREF = "/opt/coref/.venv/bin/coref"
CONFIG, HISTORY = "/etc/coref/nightly.yaml", "/var/lib/coref/nightly"
UNUSABLE_INPUT, GATE_FAILED = 2, 4


@dag(
    schedule="15 3 * * *",
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    params={"accept": False},
)
def coref_nightly() -> None:
    @task(retries=2, retry_delay=timedelta(minutes=15))
    def evaluate(params: dict | None = None) -> None:
        accept = ["--accept"] if params and params["accept"] else []
        command = [COREF, "nightly", CONFIG, "--out", HISTORY, *accept]
        done = subprocess.run(command, capture_output=True, text=True)
        print(done.stderr, done.stdout)
        if done.returncode in (UNUSABLE_INPUT, GATE_FAILED):  # trying again would change nothing
            raise AirflowFailException(done.stdout or done.stderr)
        done.check_returncode()

    evaluate()


coref_nightly()
