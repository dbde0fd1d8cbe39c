"""Parquet files."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from ...errors import InputError, reading
from ..columns import Column, ColumnMaker, Table, check_names, check_size, table_of


def read_parquet(path: Path) -> Table:
    """Each column's distinct values are spelt once."""
    with reading(path), path.open("rb") as source:
        try:
            file = parquet.ParquetFile(source)
            check_size(file.metadata.num_rows, path)
            cells = file.read([name for name in file.schema_arrow.names if not name.startswith("__index_")])
            while any(pa.types.is_struct(field.type) for field in cells.schema):
                cells = cells.flatten()
            names = [name.strip() for name in cells.column_names]
            check_names(names, path)
            parts = dict(zip(names, map(_distinct, cells.columns), strict=True))
        except (pa.ArrowException, OverflowError, RecursionError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{path} cannot be read as Parquet ({cause}): export it again") from None
    table = table_of({name: maker for name, (maker, _) in parts.items()})
    columns: dict[str, Column] = {
        name: replace(column, codes=column.codes[parts[name][1]]) for name, column in table.columns.items()
    }
    return replace(table, columns=columns)


def _distinct(cells: pa.ChunkedArray) -> tuple[ColumnMaker, np.ndarray]:
    """The column's values, and the place of each row's among them."""
    kind, maker = cells.type, ColumnMaker()
    if pa.types.is_dictionary(kind):
        cells = cells.cast(kind := kind.value_type)
    if pa.types.is_timestamp(kind):  # Python's moments hold no nanoseconds
        cells = cells.cast(pa.timestamp("us", kind.tz), safe=False)
    elif pa.types.is_float32(kind):  # through text, so that 4.1 does not become 4.0999999
        cells = cells.cast(pa.string()).cast(pa.float64())
    values, places = cells, np.arange(len(cells))
    if not (pa.types.is_nested(kind) or pa.types.is_null(kind) or isinstance(kind, pa.BaseExtensionType)):
        encoded = cells.combine_chunks().dictionary_encode(null_encoding="encode")
        values, places = encoded.dictionary, encoded.indices.to_numpy()
    maker.add(values.to_pylist())
    return maker, places
