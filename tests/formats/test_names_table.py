"""The table of `--names`, as people save it."""

import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from coref_lib import InputError
from coref_lib.documents import limits
from coref_lib.documents.document import KnownName
from coref_lib.formats.known_names import read_names

ROWS = [
    {
        "id": 1,
        "name": "Zoë Marsh",
        "aliases": ["Zo", "Z. M."],
        "type": "person",
        "pronouns": "she/they",
    },
    {"id": 2, "name": "Acme, Inc.", "aliases": None, "type": "ORG", "pronouns": None},
]
EXPECTED = (
    KnownName("1", "Zoë Marsh", ("Zo", "Z. M."), "person", ("she", "they")),
    KnownName("2", "Acme, Inc.", (), "organization"),
)
CSV = (
    'id,name,aliases,type,pronouns\n1,Zoë Marsh,Zo; Z. M.;,Person,She/They\n2,"Acme, Inc.",,ORG,\n'
)
TSV = CSV.replace(",", "\t").replace('"Acme\t Inc."', "Acme, Inc.")


def read(path, data, encoding=None):
    return read_names(path, lambda _: data.encode() if isinstance(data, str) else data, encoding)


def parquet():
    pq.write_table(pa.Table.from_pylist(ROWS), file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("n.csv", CSV),
        ("n.CSV", (CSV.replace("\n", "\r\n") + ",,,,\r\n").encode("utf-8-sig")),
        ("n.csv", CSV.replace("id,name,aliases,type,pronouns", "ID,Name,Alias,Type,Pronouns")),
        ("n.csv", CSV.replace("Zo; Z. M.;", "\"['Zo', 'Z. M.']\"")),
        ("n.csv", CSV.replace("Zo; Z. M.;", '"[""Zo"", ""Z. M.""]"')),
        ("n.csv", CSV.replace("Zo; Z. M.;", '"Zo\nZ. M."')),
        ("n.csv", CSV + CSV.splitlines()[1]),
        ("n.csv.gz", gzip.compress(CSV.encode(), mtime=0)),
        ("n.tsv", TSV),
        ("n.txt", TSV.encode("utf-16")),
        ("n.jsonl", "\n".join(map(json.dumps, ROWS))),
        ("n.json", json.dumps(ROWS, indent=2)),
        ("n.parquet", parquet()),
    ],
    ids=range(13),
)
def test_each_form_gives_the_same(path, data):
    assert read(path, data) == EXPECTED


def test_the_jobs_encoding_is_the_tables_too():
    assert read("n.csv", CSV.encode("cp1252"), "cp1252") == EXPECTED
    with pytest.raises(InputError, match=r"n\.csv:2: byte 0xeb is not UTF-8; save the table"):
        read("n.csv", CSV.encode("cp1252"))


def test_a_row_without_an_id_keeps_one_as_the_table_grows():
    (ann,) = read("n.csv", "name\nAnn Lee\n")
    bo, again, other = read("n.csv", "name,aliases\nBo,\nAnn Lee,Annie\nAnn Lee,Nan\n")
    assert ann.id == again.id and len({bo.id, again.id, other.id}) == 3


@pytest.mark.parametrize(
    ("given", "families"), [("xe/xem", ("they",)), ("any", ()), ("it", ("it",))]
)
def test_pronouns(given, families):
    assert read("n.csv", f"name,pronouns\nAl,{given}")[0].pronouns == families


@pytest.mark.parametrize(
    ("path", "data", "message"),
    [
        ("n.csv", None, "n.csv: no such names file"),
        ("n.csv", "", "n.csv: the file is empty"),
        ("n.csv", "person,id\nAl,1\n", "n.csv: there is no column 'name'; it has 'person', 'id'"),
        ("n.csv", "name,id\nAl,1\n,2\n", "n.csv:3: the row has no name"),
        ("n.csv", "name,id\nAl,1\nBo,1\n", "n.csv:3: an earlier row has the id '1'"),
        ("n.csv", "name,type\nAl,client\n", "n.csv:2: the type 'client' is none of person"),
        ("n.csv", "name,pronouns\nAl,female\n", "n.csv:2: the pronouns 'female' are not"),
        ("n.csv", "name,aliases\nAl,Big Al,Ali\n", "n.csv:2: the row has 3 cells"),
        ("n.jsonl", '{"name": "Al"}\n{"name": "Bo", "id": [1]}', "n.jsonl:2: "),
        ("n.jsonl", '{"name": "Al"}\n{"nam": "Bo"}', "n.jsonl:2: the row has no name"),
        ("n.txt", "Al\nBo\n", "n.txt: names go in a .csv"),
        ("n.xlsx", "PK", "n.xlsx: names go in a .csv"),
    ],
)
def test_a_fault_is_named(path, data, message):
    with pytest.raises(InputError) as raised:
        read(path, data)
    assert str(raised.value).startswith(message)


def test_too_many_names_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "KNOWN_NAMES", 1)
    with pytest.raises(InputError, match="more than 1 names"):
        read("n.csv", CSV)
