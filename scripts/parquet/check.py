"""Passes tables between mrbatch and DuckDB, pyarrow and Polars, and compares values, types and statistics.

It runs in an empty directory, and takes the path of mrbatch.
"""

import datetime
import decimal
import glob
import json
import subprocess
import sys
import time

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

MRBATCH = sys.argv[1]
db = duckdb.connect()
db.sql("SET TimeZone = 'UTC'")

# Expressions of i that mean the same to mrbatch and to DuckDB. Between them they call for every encoding.
SCATTERED = "(i * 2654435761 % 4294967296)"
COLUMNS = {
    "id": "i",
    "flag": "i % 3 = 0",
    "tiny": "(i % 256 - 128)::TINYINT",
    "small": "(i * 7 % 65536 - 32768)::SMALLINT",
    "whole": f"({SCATTERED} - 2147483648)::INTEGER",
    "rising": "(i * 3 - 20000)::INTEGER",
    "big": f"({SCATTERED} - 2147483648) * 4294967295",
    "spread": f"{SCATTERED} * 268435399",
    "runs": "i // 700",
    "utiny": "(i % 256)::UTINYINT",
    "usmall": "(i * 7 % 65536)::USMALLINT",
    "uwhole": f"{SCATTERED}::UINTEGER",
    "uhigh": "(i + 4000000000)::UINTEGER",
    "ubig": f"({SCATTERED}::HUGEINT * 4294967295)::UBIGINT",
    "ubig_high": "(i + 18446744073000000000)::UBIGINT",
    "single": "(i / 8 - 100)::FLOAT",
    "twice": "i / 7 - 100",
    "few_doubles": "(i % 5 / 4)::DOUBLE",
    "dec9": "((i - 5000) * 0.01)::DECIMAL(9,2)",
    "dec18": "((i - 5000) * 123456.789)::DECIMAL(18,3)",
    "dec20": "((i % 9 - 4) * 0.75)::DECIMAL(20,2)",
    "dec38": "((i - 5000)::DECIMAL(12,0) * 12345678901234567890.1234)::DECIMAL(38,4)",
    "word": "['', 'a', 'b', 'née', '日本語のテキスト', 'seven 7', 'eight 88'][i % 7 + 1]",
    "sentence": "repeat('é' || i, (i % 40)::INTEGER)",
    "bytes": "unhex(md5(i::VARCHAR))",
    "day": "DATE '1969-06-01' + (i % 900)::INTEGER",
    "clock": "make_time(i % 24, i % 60, 1.5)",
    "moment": "make_timestamp(i * 1000003007 - 86400000000)",
    "instant": "to_timestamp(i * 61)",
    "nanos": "('2024-03-01 10:00:00.' || (100000000 + i))::TIMESTAMP_NS",
    "numbers": "CASE i % 4 WHEN 0 THEN []::BIGINT[] WHEN 1 THEN [i, NULL, -i] ELSE range(i % 9) END",
    "grid": "CASE i % 3 WHEN 0 THEN [['a'], [], NULL, ['b', NULL]] ELSE [[i::VARCHAR]] END",
    "record": "{'n': nullif(i % 4, 0), 'more': CASE WHEN i % 5 > 0 THEN {'tags': ['x', i::VARCHAR], 'price': -1.50} END}",
    "records": "[{'a': i, 'b': [i % 2 = 0]}, NULL, {'a': NULL, 'b': NULL}]",
    "pairs": "map(['k', 'key ' || i], [i, NULL])",
    "late": "CASE WHEN i > 25000 THEN i END",
    "never": "NULL::VARCHAR",
}
# Not every library has these.
RARER = {
    "token": "md5(i::VARCHAR)::UUID",
    "document": "('{\"a\":' || i || '}')::JSON",
    "span": "to_months((i % 14)::INTEGER) + to_days((i % 40)::INTEGER) + to_milliseconds(i)",
}


def query(columns, rows):
    """Selects the columns, each with NULLs in other rows."""
    items = [
        f'CASE WHEN {"true" if n % 3 == 0 else f"i % {n + 5} <> 1"} THEN {value} END AS "{name}"'
        for n, (name, value) in enumerate(columns.items())
    ]
    return f"SELECT {', '.join(items)} FROM range({rows}) t(i)"


def mrbatch(*args):
    return subprocess.run([MRBATCH, *args, "-q"], check=True, stdout=subprocess.PIPE).stdout


def expect(what, got, want):
    if got != want:
        sys.exit(f"FAIL {what}:\n  got  {str(got)[:2000]}\n  want {str(want)[:2000]}")


def duckdb_types(source):
    return [row[:2] for row in db.sql(f"DESCRIBE FROM {source}").fetchall()]


def same_in_duckdb(got, want):
    """Compares two tables row by row, in order."""
    expect(f"the types of {got} in DuckDB", duckdb_types(got), duckdb_types(want))
    differing = db.sql(f"SELECT a::VARCHAR, b::VARCHAR FROM {got} a POSITIONAL JOIN {want} b WHERE a IS DISTINCT FROM b LIMIT 1")
    expect(f"the rows of {got} that differ in DuckDB", differing.fetchall(), [])


def same_in_all(got, want):
    same_in_duckdb(f"'{got}'", f"'{want}'")
    ours, theirs = pq.read_table(got, page_checksum_verification=True), pq.read_table(want)
    ours.validate(full=True)
    expect(f"the types of {got} in pyarrow", ours.schema.types, theirs.schema.types)
    expect(f"the columns of {got} that differ in pyarrow", [c for c in ours.column_names if not ours[c].equals(theirs[c])], [])
    ours, theirs = pl.read_parquet(got), pl.read_parquet(want)
    expect(f"the types of {got} in Polars", ours.schema, theirs.schema)
    expect(f"the columns of {got} that differ in Polars", [c for c in ours.columns if not ours[c].equals(theirs[c])], [])


def check_statistics(path):
    file = pq.ParquetFile(path)
    for g in range(file.num_row_groups):
        group, rows = file.metadata.row_group(g), file.read_row_group(g)
        for chunk in map(group.column, range(group.num_columns)):
            name, stated = chunk.path_in_schema, chunk.statistics
            if name not in rows.column_names:
                continue
            what, values = f"{name} in row group {g} of {path}", rows[name]
            expect(f"the NULLs of {what}", stated.null_count, values.null_count)
            expect(f"whether there are bounds of {what}", stated.has_min_max, values.null_count < len(values))
            if not stated.has_min_max:
                continue
            if pa.types.is_timestamp(values.type):
                bounds, values = (stated.min_raw, stated.max_raw), values.cast(pa.int64())
            else:
                bounds = stated.min, stated.max
            least, most = (bound.as_py() for bound in pc.min_max(values).values())
            if name == "sentence":  # whose bounds are cut
                expect(f"whether the bounds of {what} hold", bounds[0] <= least and most <= bounds[1], True)
            else:
                expect(f"the bounds of {what}", bounds, (least, most))


def writes_every_type():
    text = query(COLUMNS, 30000)
    db.sql(f"COPY ({text}) TO 'reference.parquet'")
    mrbatch("sql", text, "-o", "ours.parquet", "-S", "64MiB")
    expect("whether there are several row groups", pq.ParquetFile("ours.parquet").num_row_groups > 2, True)
    same_in_all("ours.parquet", "reference.parquet")
    check_statistics("ours.parquet")
    text = query(RARER, 3000)
    mrbatch("sql", text, "-o", "rarer.parquet")
    same_in_duckdb("'rarer.parquet'", f"({text})")


def writes_every_codec():
    for codec, name, rows in ("snappy", "SNAPPY", 3000), ("gzip", "GZIP", 3000), ("lz4", "LZ4_RAW", 3000), ("none", "UNCOMPRESSED", 3000), ("zstd", "ZSTD", 1), ("zstd", "ZSTD", 0):
        text = query(COLUMNS, rows)
        db.sql(f"COPY ({text}) TO 'few.parquet'")
        with open(f"{codec}.parquet", "wb") as file:
            file.write(mrbatch("sql", text, "--format", "parquet", "-D", f"parquet.compression={codec}"))
        same_in_all(f"{codec}.parquet", "few.parquet")
        expect("the codec", db.sql(f"SELECT DISTINCT compression FROM parquet_metadata('{codec}.parquet')").fetchall(), [(name,)][:rows])


def writes_signed_decimals():
    mrbatch("sql", "SELECT d::DECIMAL(20,2) AS d FROM (VALUES (-1.50), (0.00), (2.25)) t(d)", "-o", "signed.parquet")
    expect("the negative rows", db.sql("SELECT d::VARCHAR FROM 'signed.parquet' WHERE d < 0").fetchall(), [("-1.50",)])
    expect("the bounds", db.sql("SELECT stats_min_value, stats_max_value FROM parquet_metadata('signed.parquet')").fetchall(), [("-1.50", "2.25")])


def writes_folders():
    text = "SELECT i, 'v' || i AS v, i % 1200 AS k FROM range(6000) t(i)"
    mrbatch("sql", text, "-O", "folders", "--partition-by", "k", "--format", "parquet", "-S", "40MiB")
    expect("the files", len(glob.glob("folders/k=*/*.parquet")), 1200)
    same_in_duckdb("(FROM 'folders/*/*.parquet' ORDER BY i)", f"({text})")


def writes_from_jobs():
    with open("sales.csv", "w") as file:
        file.write("zip,day,price,count\n02134,2024-03-01,1.5,1\n10001,2024-03-02,2,\n02134,2024-03-01,-0.25,3\n")
    mrbatch("group", "sales.csv", "--by", "zip,day", "--sum", "price", "--count", "--format", "parquet", "-O", "sums", "--reducers", "3")
    want = [("02134", datetime.date(2024, 3, 1), decimal.Decimal("1.25"), 2), ("10001", datetime.date(2024, 3, 2), decimal.Decimal("2.00"), 1)]
    expect("the sums in DuckDB", sorted(db.sql("FROM 'sums/*.parquet'").fetchall()), want)
    expect("the sums in pyarrow", sorted(tuple(row.values()) for row in pq.read_table("sums").to_pylist()), want)
    expect("the sums in Polars", sorted(pl.read_parquet("sums/*.parquet").rows()), want)


def reads_each_library():
    db.sql(f"COPY ({query(COLUMNS, 6000)}) TO 'duckdb.parquet' (ROW_GROUP_SIZE 2048)")
    db.sql(f"COPY ({query(COLUMNS | RARER, 6000)}) TO 'duckdb-v2.parquet' (PARQUET_VERSION V2, COMPRESSION zstd)")
    table = pq.read_table("duckdb.parquet")
    pq.write_table(table, "pyarrow.parquet", row_group_size=2500, data_page_size=4096, dictionary_pagesize_limit=4096)
    pq.write_table(table, "pyarrow-v2.parquet", data_page_version="2.0", compression="brotli", use_dictionary=False)
    pl.read_parquet("duckdb.parquet").write_parquet("polars.parquet", row_group_size=2500)
    for name in "duckdb", "duckdb-v2", "pyarrow", "pyarrow-v2", "polars":
        path = f"{name}.parquet"
        described = map(json.loads, mrbatch("sql", f"DESCRIBE '{path}'", "--format", "jsonl").splitlines())
        ours = {row["column_name"]: str(db.sqltype(row["column_type"])) for row in described}
        theirs = {column: str(db.sqltype(kind)) for column, kind in duckdb_types(f"'{path}'")}
        if name == "polars":  # which stores a TIME in nanoseconds
            theirs["clock"] = "TIME"
        expect(f"the types of {path} in mrbatch", ours, theirs)
        typed = ", ".join(f'"{column}"::{kind} AS "{column}"' for column, kind in theirs.items())
        mrbatch("sql", f"FROM '{path}'", "-o", "copy.parquet")
        same_in_duckdb("'copy.parquet'", f"(SELECT {typed} FROM '{path}')")
        # Text as well, so that no fault of the reader is undone by one of the writer.
        columns = ", ".join(f'"{column}"::VARCHAR AS "{column}"' for column in ours if column != "instant")
        got = [tuple(json.loads(line).values()) for line in mrbatch("sql", f"SELECT {columns} FROM '{path}' LIMIT 3000", "--format", "jsonl").splitlines()]
        want = db.sql(f"SELECT {columns} FROM (SELECT {typed} FROM '{path}') LIMIT 3000").fetchall()
        for row, pair in enumerate(zip(got, want, strict=True)):
            expect(f"row {row} of {path} as text", *pair)


for check in writes_every_type, writes_every_codec, writes_signed_decimals, writes_folders, writes_from_jobs, reads_each_library:
    start = time.monotonic()
    check()
    print(f"ok  {check.__name__.replace('_', ' '):24} {time.monotonic() - start:.1f}s", flush=True)
