"""Writes samples.tar.xz with Apache Arrow, which Debian lacks: conda-forge has it as pyarrow.

Each NAME.parquet has its rows in NAME.jsonl, or else in the file that is named for the part before the dash.
"""

import datetime
import decimal
import io
import json
import tarfile
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

files = {}


def write(name, table, **options):
    stream = io.BytesIO()
    pq.write_table(table, stream, store_schema=False, **options)
    files[f"{name}.parquet"] = stream.getvalue()


def expect(name, rows):
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
    files[f"{name}.jsonl"] = "".join(lines).encode()


flat = [{"id": number * number * (-1) ** number, "big": (2 ** 63 - 1 - number) * (-1) ** (number // 7),
         "mail": None if number % 9 == 4 else f"user{number % 140}@example.org", "paid": number % 3 == 0,
         "sum": number + 0.25, "none": None} for number in range(300)]
table = pa.Table.from_pylist(flat)
table = table.cast(table.schema.set(0, pa.field("id", pa.int32(), nullable=False)))
small = {"data_page_size": 300, "write_batch_size": 50, "row_group_size": 200}
expect("flat", flat)
for codec in "none", "snappy", "gzip", "brotli", "zstd", "lz4":
    write(f"flat-{codec}", table, compression=codec, **small)
write("flat-plain", table, use_dictionary=False, write_page_checksum=True, compression="none")
write("flat-full-dictionary", table, dictionary_pagesize_limit=200, version="1.0", **small)
for version in "1.0", "2.0":
    for name, numbers, texts in (("delta", "DELTA_BINARY_PACKED", "DELTA_BYTE_ARRAY"),
                                 ("split", "BYTE_STREAM_SPLIT", "DELTA_LENGTH_BYTE_ARRAY")):
        encodings = {"id": numbers, "big": numbers, "mail": texts, "paid": "RLE", "sum": "BYTE_STREAM_SPLIT"}
        write(f"flat-{name}-{version}", table, use_dictionary=False, column_encoding=encodings,
              data_page_version=version, compression="none" if version == "1.0" else "zstd",
              row_group_size=200)

nested = [{"tags": ["a", None, "b"], "grid": [[1, 2], [], None, [3]], "map": {"k": [1], "l": []},
           "who": {"name": "Zoë",
                   "jobs": [{"at": "mill", "years": [1, 2]}, None, {"at": None, "years": None}]}},
          {"tags": [], "grid": None, "map": {}, "who": None},
          {"tags": None, "grid": [[]], "map": None, "who": {"name": None, "jobs": []}}] * 5
numbers = pa.list_(pa.int64())
job = pa.struct([("at", pa.string()), ("years", numbers)])
table = pa.Table.from_pylist(nested, pa.schema([
    ("tags", pa.list_(pa.string())), ("grid", pa.list_(numbers)), ("map", pa.map_(pa.string(), numbers)),
    ("who", pa.struct([("name", pa.string()), ("jobs", pa.list_(job))]))]))
expect("nested", nested)
write("nested-1", table, compression="none")
write("nested-2", table, data_page_version="2.0", data_page_size=1, write_batch_size=2)

moment = datetime.datetime(1969, 7, 20, 20, 17, 40, 500000)
name = "12345678-9abc-def0-1234-56789abcdef0"
types = {"day": (moment.date(), pa.date32(), "1969-07-20"),
         "utc": (moment, pa.timestamp("ms", "UTC"), "1969-07-20T20:17:40.5Z"),
         "local": (moment, pa.timestamp("ns"), "1969-07-20T20:17:40.5"),
         "time": (moment.time(), pa.time64("us"), "20:17:40.5"),
         "small": (decimal.Decimal("-0.05"), pa.decimal128(5, 2), -0.05),
         "large": (decimal.Decimal(10 ** 30), pa.decimal128(38, 0), 10 ** 30),
         "natural": (2 ** 64 - 1, pa.uint64(), 2 ** 64 - 1),
         "single": (0.1, pa.float32(), 0.1),
         "half": (-1.5, pa.float16(), -1.5),
         "uuid": (uuid.UUID(name).bytes, pa.uuid(), name),
         "bytes": (b"plain words", pa.binary(), "plain words"),
         "hash": (b"\0\1\xfe\xff", pa.binary(4), "0001feff")}
table = pa.table({column: pa.array([value], kind) for column, (value, kind, _) in types.items()})
expect("types", [{column: shown for column, (_, _, shown) in types.items()}])
write("types-1", table, compression="none")
write("types-2", table, store_decimal_as_integer=True)
expect("int96", [{"local": types["local"][2]}])
write("int96", table.select(["local"]), use_deprecated_int96_timestamps=True)
scan = {"bytes": b"%PDF-1.4\n" + bytes(range(256)), "path": "a.pdf"}
write("with_file", pa.Table.from_pylist([{"scan": scan}]))

with tarfile.open(Path(__file__).with_name("samples.tar.xz"), "w:xz") as archive:
    for name, content in files.items():
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
