"""Writes the files of this folder with pyarrow: python3 make.py"""
import datetime as dt
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq


def write(name, columns, **options):
    pq.write_table(pa.table(columns), name, compression="zstd", store_schema=False, **options)


# The tests make the same rows as CSV; see order in table_test.go.
ids = range(4000)
start = dt.datetime(2024, 3, 25)
write("orders.parquet", {
    "id": pa.array(ids, pa.int64()),
    "shop": [None if i % 700 == 13 else "shop %02d" % (i // 150) for i in ids],
    "price": pa.array([None if 1000 <= i < 1200 else Decimal(i // 2 - 500) / 100 for i in ids], pa.decimal128(9, 2)),
    "day": [start.date() + dt.timedelta(days=i // 90) for i in ids],
    "at": pa.array([start + dt.timedelta(minutes=7 * i) for i in ids], pa.timestamp("ms")),
    "weight": [float("nan") if i == 2500 else i // 40 / 4 for i in ids],
    "note": ["a, \"%d\"" % (i % 7) for i in ids],
}, row_group_size=200, use_dictionary=["shop", "note", "day", "weight"],
    column_encoding={"id": "DELTA_BINARY_PACKED", "at": "DELTA_BINARY_PACKED", "price": "DELTA_BINARY_PACKED"}, store_decimal_as_integer=True)

at = dt.datetime(2024, 3, 1, 23, 30, 0, 250000)
write("types.parquet", {
    "text": ["a\tb", "", None],
    "bytes": [b"old", b"", None],
    "flag": [True, False, None],
    "small": pa.array([Decimal("-0.05"), Decimal("0.50"), None], pa.decimal128(2, 2)),
    "big": pa.array([Decimal("12345678901234567890.12"), Decimal("-1.00"), None], pa.decimal128(30, 2)),
    "long": [-2**63, 2**63 - 1, None],
    "real": [1.234, float("-inf"), None],
    "day": [dt.date(2024, 3, 1), dt.date(1969, 12, 31), None],
    "clock": [dt.time(10, 15), dt.time(0, 0, 1, 500000), None],
    "wall": pa.array([at, None, None], pa.timestamp("us")),
    "instant": pa.array([at, None, None], pa.timestamp("ms", "UTC")),
    "nanos": pa.array([1709335800000000001, None, None], pa.timestamp("ns")),
    "uuid": pa.array([uuid.UUID(int=255).bytes, None, None], pa.uuid()),
    "tags": [["x", None], [], None],
    "user": [{"id": 7, "home": {"city": "Oslo"}}, {"id": None, "home": None}, None],
    "attrs": pa.array([[("k", 1), ("a.b", 2)], [], None], pa.map_(pa.string(), pa.int32())),
    "doc": pa.array(['{"a": {"b": "x\\ty"}, "n": 5}', '{"a": {"b": "', None], pa.json_()),
    "user.name": ["ann", "bo", None],
    "sales:year": [1, 2, None],
    "written": ["03/04/2024", "25/04/2024", None],
})

write("long.parquet", {"id": [1, 2, 3], "text": ["a", "b" * 3_000_000, "c"]}, use_dictionary=False, write_statistics=False)
write("empty.parquet", {"id": pa.array([], pa.int64()), "shop": pa.array([], pa.string())})
