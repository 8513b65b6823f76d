"""`coref survey`: every bundled variant, trained and compared as in Table 8.28."""

from collections.abc import Sequence

from coref_lib.experiments.variants import choose_variants, survey_table, table_row
from coref_schemas.settings import Settings

from ..io.files import storage
from ..io.work.progress import say
from ..runners.runner import Runner
from .trials import Trials


def survey(
    runner: Runner, out: str, settings: Settings, only: Sequence[str] = (), overwrite: bool = False
) -> tuple[str, int]:
    variants, rows, done = choose_variants(settings.of_model(), only), [], {}
    trials = Trials(runner, out, settings, overwrite)
    for variant in variants:
        done[variant.name] = trials.run(variant.settings)
        rows.append(row := table_row(variant, done))
        say(f"{len(done)} of {len(variants)}: {variant.name}, {row[4].strip()} in {row[5]} s")
    text = survey_table(rows, settings)
    storage.write(storage.join(out, "survey.txt"), f"{text}\n".encode())
    return text, trials.rejected
