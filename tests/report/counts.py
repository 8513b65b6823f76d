"""Checks each count on a page against the Parquet rows, without the product's own filters."""

from collections import defaultdict
from urllib.parse import parse_qsl, urlsplit

import pyarrow.parquet as pq
from playwright.sync_api import expect

from coref_lib.analysis.shown_text import as_shown


class Rows:
    def __init__(self, report, systems, genre_of):
        self.all = pq.read_table(report / "errors").to_pylist()
        self.systems, self.genre_of = systems, genre_of
        self.wrong = defaultdict(set)
        for row in self.all:
            link = row["antecedent_start"], row["antecedent_end"]
            self.wrong[row["system"], self._anaphor(row)].add(row["kind"] == "recall" or link)

    @staticmethod
    def _anaphor(row):
        return row["document"], row["anaphor_start"], row["anaphor_end"]

    def _is_change(self, row, change, versus):
        first, *later = self.systems
        was = self.wrong[first, self._anaphor(row)]
        if change == "fixed":
            others = (self.wrong[system, self._anaphor(row)] for system in versus or later)
            return row["system"] == first and not all(others)
        now = self.wrong[row["system"], self._anaphor(row)]
        return row["system"] != first and change == (
            "same" if was == now else "changed" if was else "new"
        )

    def where(self, change=None, versus=None, field=None, value=None, **equal):
        return [
            row
            for row in self.all
            if all(as_shown(row[name]) == wanted for name, wanted in equal.items())
            and (not field or self.genre_of(row["document"]) == value)
            and (not change or self._is_change(row, change, versus and [versus]))
        ]


def check_linked_counts(page, rows):
    """Each number that leads to a list is that of its rows, and of the list. Returns how many."""
    links = page.locator("a[href*='errors.html#']").evaluate_all(
        "all => all.map(a => [a.href, a.text.replace(',', '')])"
    )
    numbers = [(address, int(text)) for address, text in links if text.isdigit()]
    for address, number in numbers:
        assert number == len(rows.where(**dict(parse_qsl(urlsplit(address).fragment)))), address
        page.goto(address)
        expect(page.locator("#count")).to_have_text(f"{number:,} error{'s' * (number != 1)}")
    return len(numbers)
