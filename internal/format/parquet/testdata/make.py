"""Writes one table in many ways with pyarrow, Polars and DuckDB, and what DuckDB reads from each file.

Run it in this directory, with those three packages installed.
"""

import datetime
import decimal
import hashlib
import os
import random
import uuid

import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 150
r = random.Random(1)


def column(make, kind, nulls=0.2):
    return pa.array([None if r.random() < nulls else make() for _ in range(ROWS)], kind)


def some(make):
    return [None if r.random() < 0.2 else make() for _ in range(r.randrange(4))]


def signed(bits):
    return lambda: r.choice([-(1 << bits - 1), (1 << bits - 1) - 1, r.randrange(-9, 9), r.randrange(-99, 99)])


def fixed(digits, scale):
    return lambda: decimal.Decimal(f"{r.choice([1 - 10**digits, 10**digits - 1, r.randrange(-999, 999)])}e-{scale}")


def word():
    return r.choice(["", "ant", "anteater", "antelope", "naïve", "a, b", "zebra"])


table = pa.table({
    "id": pa.array(range(ROWS), pa.int64()),
    "flag": column(lambda: r.random() < 0.5, pa.bool_()),
    "i8": column(signed(8), pa.int8()),
    "i32": column(signed(32), pa.int32()),
    "i64": column(signed(64), pa.int64()),
    "u32": column(lambda: signed(32)() % (1 << 32), pa.uint32()),
    "u64": column(lambda: signed(64)() % (1 << 64), pa.uint64()),
    "f32": column(lambda: r.choice([1.5, -0.25, float("inf")]), pa.float32()),
    "f64": column(lambda: r.choice([0.1, -2.0, float("nan")]), pa.float64()),
    "d9": column(fixed(9, 2), pa.decimal128(9, 2)),
    "d18": column(fixed(18, 3), pa.decimal128(18, 3)),
    "d38": column(fixed(38, 4), pa.decimal128(38, 4)),
    "text": column(word, pa.string()),
    "four": column(lambda: bytes(r.choice(b"\0\1a\xff") for _ in range(4)), pa.binary(4)),
    "key": column(lambda: uuid.UUID(int=r.randrange(5) * (2**125 + 171)).bytes, pa.uuid()),
    "day": column(lambda: datetime.date(1969, 12, 25) + datetime.timedelta(r.randrange(20)), pa.date32()),
    "clock": column(lambda: r.randrange(9) * 9_000_001, pa.time32("ms")),
    "ms": column(lambda: r.randrange(-9, 9) * 1_000_000_001, pa.timestamp("ms")),
    "ns": column(lambda: r.randrange(9) * 1_000_000_000_001, pa.timestamp("ns")),
    "nothing": column(word, pa.string(), nulls=1),
    "lists": column(lambda: some(lambda: some(signed(32))), pa.list_(pa.list_(pa.int32()))),
    "record": column(lambda: {"a": r.choice([None, 7]), "b": some(word)}, pa.struct([("a", pa.int64()), ("b", pa.list_(pa.string()))])),
    "pairs": column(lambda: list(enumerate(some(word))), pa.map_(pa.int32(), pa.string())),
})


def arrow(name, **options):
    pq.write_table(table, name + ".parquet", store_schema=False, **options)


def encoded(encoding, *names):
    return dict.fromkeys(names, encoding)


arrow("dictionary", compression="snappy", row_group_size=60, write_page_checksum=True)
arrow("plain", compression="none", use_dictionary=False, store_decimal_as_integer=True, use_deprecated_int96_timestamps=True)
arrow("fallback", compression="lz4", dictionary_pagesize_limit=16, data_page_size=1, write_batch_size=40, write_statistics=False)
arrow("delta", compression="gzip", data_page_version="2.0", use_dictionary=False, column_encoding={
    **encoded("DELTA_BINARY_PACKED", "id", "i8", "i32", "i64", "u32", "u64", "day", "ms", "lists.list.element.list.element"),
    **encoded("DELTA_BYTE_ARRAY", "text", "four", "d38"),
    **encoded("DELTA_LENGTH_BYTE_ARRAY", "record.b.list.element"),
})
arrow("split", compression="brotli", use_dictionary=False, column_encoding=encoded("BYTE_STREAM_SPLIT", "i32", "i64", "f32", "f64", "d18", "four"))
polars.from_arrow(table.drop_columns(["key", "clock"])).write_parquet("polars.parquet", compression="zstd")
duckdb.sql("COPY (SELECT *, to_days(id::INT) + to_milliseconds(id) AS span FROM 'dictionary.parquet') TO 'duckdb.parquet' (PARQUET_VERSION V2)")

# Each line has a file, a column, its type, and the MD5 of its values as text, with a newline after each.
with open("read.tsv", "w") as out:
    for name in sorted(n for n in os.listdir() if n.endswith(".parquet")):
        # DuckDB does not read fixed lengths in this encoding, so it is asked about the same values in another.
        source = "dictionary.parquet" if name == "split.parquet" else name
        for field, kind, *_ in duckdb.sql(f"DESCRIBE FROM '{source}'").fetchall():
            values = duckdb.sql(f"""SELECT coalesce("{field}"::VARCHAR, 'NULL') FROM '{source}'""").fetchall()
            digest = hashlib.md5("".join(v + "\n" for v, in values).encode()).hexdigest()
            print(name, field, kind.replace('"', ""), digest, sep="\t", file=out)
