"""Putting corpus entities' ids into shards that were written before the corpus was linked.

Until then each entity has its summary's id, which is as long. So no offset in a shard moves.
"""

import re
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.parquet as pq

from coref_lib.entities.summaries import ID

from ..files import storage
from ..files.tables import write_table

_ID = re.compile(ID.encode())


def put_ids(shard: str, bearers: Mapping[bytes, bytes]) -> None:
    """A bearer's own id stays, so doing this twice does no harm."""

    def changed(data: bytes) -> bytes:
        return _ID.sub(lambda id: bearers.get(id[0], id[0]), data)

    if not shard.endswith(".parquet"):
        storage.write(shard, changed(storage.read(shard)))
        return
    table = pq.read_table(pa.BufferReader(storage.read(shard)))
    ids = [id and changed(id.encode()).decode() for id in table["corpus_entity"].to_pylist()]
    place = table.schema.get_field_index("corpus_entity")
    write_table(table.set_column(place, "corpus_entity", pa.array(ids, pa.string())), shard)
