"""The tests that ./check runs. moto is served from this process, so that they can see and fail its requests."""

import datetime
import decimal
import gzip
import io
import json
import logging
import os
import random
import signal
import subprocess
import threading
import time
import unittest

for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="DUMMYKEYID", AWS_SECRET_ACCESS_KEY="dummy-secret", AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull, AWS_SHARED_CREDENTIALS_FILE=os.devnull, AWS_DEFAULT_REGION="us-east-1",
)

import boto3
import pyarrow
import pyarrow.parquet
from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import make_server, make_ssl_devcert

MRBATCH = os.environ["MRBATCH"]
MIB = 1 << 20


class Store:
    """moto, with a count of the objects' bytes that it sends."""

    def __init__(self):
        self.moto, self.lock = create_backend_app("s3"), threading.Lock()
        self.sent, self.throttles = 0, lambda: False

    def __call__(self, request, respond):
        if self.throttles():
            request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
            respond("503 Slow Down", [])
            return [b"<Error><Code>SlowDown</Code></Error>"]
        with self.lock:  # moto is not safe for concurrent requests
            body = b"".join(self.moto(request, respond))
            self.sent += len(body) if "HTTP_RANGE" in request else 0
        return [body]


def setUpModule():
    global store, s3
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
    store, certificate = Store(), make_ssl_devcert("tls", host="localhost")
    server = make_server("127.0.0.1", 0, store, threaded=True, ssl_context=certificate)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ.update(AWS_ENDPOINT_URL=f"https://localhost:{server.port}", AWS_CA_BUNDLE=certificate[0])
    s3 = boto3.client("s3")


def random_lines(size):
    data = random.Random(1).randbytes(size // 2).hex().encode()
    return [data[at:at + 99] + b"\n" for at in range(0, len(data), 99)]


class S3(unittest.TestCase):
    def setUp(self):
        self.bucket = self.id().split(".")[-1].replace("_", "-")
        self.url = f"s3://{self.bucket}/"
        s3.create_bucket(Bucket=self.bucket)

    def tearDown(self):
        store.throttles = lambda: False
        self.assertEqual(self.uploads(), [])

    def uploads(self):
        return s3.list_multipart_uploads(Bucket=self.bucket).get("Uploads", [])

    def put(self, key, data, **options):
        s3.put_object(Bucket=self.bucket, Key=key, Body=data, **options)

    def get(self, key):
        return s3.get_object(Bucket=self.bucket, Key=key)["Body"].read()

    def keys(self, prefix=""):
        pages = s3.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=prefix)
        return [entry["Key"] for page in pages for entry in page.get("Contents", [])]

    def mrbatch(self, *args, status=0):
        done = subprocess.run([MRBATCH, *args], capture_output=True, text=True, stdin=subprocess.DEVNULL)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def capped(self, mib, *args):
        output = self.mrbatch(*args, "-S", f"{mib}MiB", "--stats", self.url + "stats.json")
        peak = json.loads(self.get("stats.json"))["peak_rss_bytes"]
        print(f"[{peak / MIB:.1f} of {mib} MiB] ", end="", flush=True)
        self.assertLessEqual(peak, mib * MIB)
        return output

    def test_pages_and_odd_keys(self):
        keys = sorted(f"in/day=1/{i:04} a+b=c%20&é.txt" for i in range(1005))
        for key in keys:
            self.put(key, key.encode() + b"\n")
        self.put("in/", b"")
        self.put("in/day=1//doubled", b"z\n")
        self.assertEqual(self.capped(32, "sort", self.url + "in").splitlines(), keys + ["z"])
        self.assertEqual(self.mrbatch("sort", self.url + "in/*/000[01] *").splitlines(), keys[:2])
        self.assertEqual(self.mrbatch("sort", self.url + "**/doubled"), "z\n")
        self.assertEqual(len(self.mrbatch("fs", "ls", self.url + "in/day=1").splitlines()), 1006)

    def test_sort_at_the_least_cap(self):
        lines = random_lines(48 * MIB)
        self.put("in", b"".join(lines))
        self.capped(32, "sort", self.url + "in", "-o", self.url + "out")
        self.assertTrue(self.get("out") == b"".join(sorted(lines)))
        self.assertRegex(s3.head_object(Bucket=self.bucket, Key="out")["ETag"], '-7"')

    def test_throttling(self):
        lines, chance = random_lines(12 * MIB), random.Random(2)
        self.put("in.gz", gzip.compress(b"".join(lines), 1), ContentEncoding="gzip")
        store.throttles = lambda: chance.random() < 0.2
        self.mrbatch("sort", self.url + "in.gz", "-o", self.url + "out")
        store.throttles = lambda: False
        self.assertTrue(self.get("out") == b"".join(sorted(lines)))

    def test_directory_replaces_its_input(self):
        self.put("in", b"b\na\n")
        self.put("empty", b"")
        self.mrbatch("sort", self.url + "in", self.url + "empty", "-O", self.url + "out", "--reducers", "5")
        self.assertEqual(len(self.keys("out/")), 6)
        self.mrbatch("sort", "-r", self.url + "out", "-O", self.url + "out", "--overwrite")
        self.assertEqual(self.keys("out/"), ["out/_SUCCESS", "out/part-r-00000"])
        self.assertEqual(self.get("out/part-r-00000"), b"b\na\n")
        self.mrbatch("sort", self.url + "empty", "-o", self.url + "in")
        self.assertEqual(self.get("in"), b"")

    def test_signal_aborts_the_upload(self):
        for args in [("sort", "-o", self.url + "out"), ("fs", "put", "-", self.url + "out")]:
            with subprocess.Popen([MRBATCH, *args], stdin=subprocess.PIPE) as run:
                run.stdin.write(b"".join(random_lines(10 * MIB)))
                while not self.uploads() and run.poll() is None:
                    time.sleep(0.05)
                run.send_signal(signal.SIGTERM)
                self.assertEqual(run.wait(), 143)
            self.assertEqual((self.keys(), self.uploads()), ([], []))

    def test_archived_and_public_objects(self):
        self.put("cold", b"a\n", StorageClass="GLACIER")
        self.assertIn("InvalidObjectState", self.mrbatch("sort", self.url + "cold", status=1))
        self.put("public", b"a\n", ACL="public-read")
        self.put("private", b"a\n")
        self.assertEqual(self.mrbatch("sort", "--no-sign-request", self.url + "public"), "a\n")
        self.assertIn("not signed", self.mrbatch("sort", "--no-sign-request", self.url + "private", status=1))

    def test_moving_and_removing(self):
        self.mrbatch("fs", "mkdir", self.url + "a/empty")
        self.put("a/x y+z%2F?é", b"text")
        self.mrbatch("fs", "mv", self.url + "a", self.url + "b")
        self.assertEqual(self.keys(), ["b/empty/", "b/x y+z%2F?é"])
        self.mrbatch("fs", "get", self.url + "b", "copy")
        self.assertEqual(sorted(os.listdir("copy")), ["empty", "x y+z%2F?é"])
        self.mrbatch("fs", "rm", "-r", self.url + "b")
        self.assertEqual(self.keys(), [])

    def test_parquet_by_ranges(self):
        rows, chance, file = 400_000, random.Random(3), io.BytesIO()
        text = [chance.randbytes(40).hex() for _ in range(rows)]
        table = pyarrow.table({"id": range(rows), "text": text, "kind": [i % 3 for i in range(rows)]})
        pyarrow.parquet.write_table(table, file, row_group_size=rows // 8)
        self.put("table/no-suffix", file.getvalue())
        source = self.url + "table"
        for args, answer, share in [
            (("sql", f"SELECT sum(id) FROM '{source}'"), str(sum(range(rows))), 0.15),
            (("sql", f"SELECT text FROM '{source}' WHERE id = 123456"), text[123456], 0.2),
            (("sql", f"SELECT max(text) FROM '{source}' WHERE id + kind >= 0"), max(text), 1.01),
            (("group", "--by", "kind", source), f"2\t{rows // 3}", 0.1),
        ]:
            store.sent = 0
            self.assertEqual(self.capped(64, *args).splitlines()[-1], answer)
            self.assertLess(store.sent, share * file.tell(), args)

    def test_parquet_output(self):
        rows, chance = 300_000, random.Random(4)
        want = [
            {"id": i, "day": datetime.date(2024, 1, 1) + datetime.timedelta(i % 60), "price": decimal.Decimal(i - 150) / 100, "text": chance.randbytes(40).hex()}
            for i in range(rows)
        ]
        self.put("in.csv", "id,day,price,text\n" + "".join("{id},{day},{price},t{text}\n".format(**row) for row in reversed(want)))
        query = f"SELECT id, day, price::DECIMAL(9,2) AS price, text[2:] AS text FROM '{self.url}in.csv'"
        self.capped(64, "sql", query + " ORDER BY id", "-o", self.url + "out.parquet")
        self.assertTrue(pyarrow.parquet.read_table(io.BytesIO(self.get("out.parquet"))).to_pylist() == want)

        self.capped(64, "sql", f"FROM '{self.url}out.parquet'", "-O", self.url + "days", "--format", "parquet", "--partition-by", "day")
        parts = self.keys("days/day=")
        self.assertEqual(len({key.split("/")[1] for key in parts}), 60)
        self.assertEqual(sum(pyarrow.parquet.read_metadata(io.BytesIO(self.get(key))).num_rows for key in parts), rows)
        self.assertEqual(self.mrbatch("sql", f"SELECT count(*) FROM '{self.url}days' WHERE day = '2024-01-02'").split()[-1], "5000")


unittest.main()
