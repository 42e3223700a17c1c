"""Parquet, through pyarrow: a document a row in, and a word a row out."""

from collections.abc import Iterator
from typing import IO, Any, BinaryIO

from udpipe_swap.corpus.formats.records import Reading, Record
from udpipe_swap.corpus.formats.rows import as_records, object_as_row
from udpipe_swap.corpus.formats.word_table import INTEGER_COLUMNS, Columns, TableWriter
from udpipe_swap.errors import InputError, require_extra

_BATCH_ROWS, _BUFFER_BYTES = 256, 1 << 20


def _objects(stream: IO[bytes], source: str) -> Iterator[dict[str, Any]]:
    require_extra("tables", "pyarrow")
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        if len(set(table.schema_arrow.names)) < len(table.schema_arrow.names):
            raise InputError(f"{source}: two columns have the same name: rename one")
        for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{source}: not Parquet, or damaged: {error}".splitlines()[0]) from None


def read_parquet(stream: IO[bytes], source: str, reading: Reading) -> Iterator[Record]:
    rows = (
        object_as_row(values, source, number, reading)
        for number, values in enumerate(_objects(stream, source), 1)
    )
    return as_records(rows, source, reading)


class ParquetWriter(TableWriter):
    def __init__(self, file: BinaryIO, is_joined: bool = False) -> None:
        require_extra("tables", "pyarrow")
        super().__init__(file)

    def write_table(self, names: list[str], parts: Iterator[Columns]) -> None:
        import pyarrow.parquet

        schema = pyarrow.schema([(n, "int64" if n in INTEGER_COLUMNS else "string") for n in names])
        with pyarrow.parquet.ParquetWriter(self.file, schema) as writer:
            for part in parts:
                writer.write_table(pyarrow.table(part, schema))
