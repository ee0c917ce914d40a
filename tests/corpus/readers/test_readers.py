import bz2
import csv
import gzip
import io
import json
from datetime import date
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from levelmill.corpus.inputs import find_inputs
from levelmill.corpus.places import open_place
from levelmill.corpus.readers import check_input, open_source, read_records
from levelmill.corpus.settings import ReadSettings
from levelmill.corpus.shards import decode_records, encode_records
from levelmill.rules.errors import UsageError
from levelmill.rules.levels import Level

ROWS = [
    ("007", "The café’s owner said “hello”, then left; nobody knew why."),
    ("007", 'She wrote "no".\nTwice.'),
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")

    def read(name, content, **reading):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        records = list(read_records(find_inputs([str(folder / name)])[0], ReadSettings(**reading)))
        assert decode_records(encode_records(records)) == records
        return records

    return read


def delimited(rows, header=("id", "text"), **dialect):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n"} | dialect).writerows([header, *rows])
    return stream.getvalue()


def parquet(columns, **options):
    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream, **options)
    return stream.getvalue()


def workbook(*sheets):
    book, stream = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def texts(records):
    return [record.unusable or record.text for record in records]


CSV = delimited(ROWS)
OBJECTS = [{"text_id": name, "Original": text} for name, text in ROWS]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in OBJECTS)
SAVED_AS = {
    "clean.csv": CSV,
    "semicolons.csv": "sep=;\n" + delimited(ROWS, delimiter=";"),
    "tabs.tsv": delimited(ROWS, delimiter="\t"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.csv": CSV.replace("\n", "\r\n").encode("utf-16"),
    "utf16-unmarked.csv": CSV.encode("utf-16-le"),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CSV.replace("\n", "\r").encode("mac-roman"),
    "header.CSV": delimited(ROWS, header=(" ID", "Text ")),
    "title.csv": "Reading texts, spring,\n\n" + CSV + ",\n\n",
    "title-text.csv": "Text\n" + CSV,
    "clean.jsonl": JSONL,
    "gaps.jsonl": "\ufeff" + JSONL.replace("\n", "\r\n \r\n"),
    "utf16.jsonl": JSONL.encode("utf-16"),
    "lines.json": JSONL,
    "array.json": json.dumps(OBJECTS, indent=2),
    "array.jsonl": json.dumps(OBJECTS),
    "indented.jsonl": json.dumps(OBJECTS, indent=2),
    "commas.jsonl": JSONL.replace("\n", ",\n"),
    "pandas.json": json.dumps({name: dict(enumerate(row[name] for row in OBJECTS)) for name in OBJECTS[0]}),
    "spaces.csv": CSV.replace('"\n', '" \n'),
    "backslashes.csv": CSV.replace('""', '\\"'),
    "packed.jsonl.gz": gzip.compress(JSONL[:20].encode()) + gzip.compress(JSONL[20:].encode()),
    "packed.csv.zst": pa.compress(CSV.encode(), "zstd", asbytes=True),
    "packed.csv.bz2": bz2.compress(CSV.encode()),
    "clean.parquet": parquet({"id": [row[0] for row in ROWS], "text": [row[1] for row in ROWS]}),
    "sheets.xlsx": workbook([["Notes"]], [["Title"], [], ["id", "text"], ROWS[0]], [["ID", "Text"], ROWS[1]]),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_the_same_rows_however_they_were_saved(read, name):
    records = read(name, SAVED_AS[name])
    assert [(record.id, record.text) for record in records] == ROWS
    assert [(record.source_row, record.extra, record.unusable) for record in records] == [
        (1, "{}", None),
        (2, "{}", None),
    ]


@pytest.mark.parametrize("name", ["utf16.csv", "packed.jsonl.gz", "clean.parquet", "sheets.xlsx"])
def test_the_same_rows_from_s3(bucket, name):
    open_place(bucket).replace(name, SAVED_AS[name])
    records = read_records(find_inputs([f"{bucket}/{name}"])[0], ReadSettings())
    assert [(record.id, record.text) for record in records] == ROWS


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"text": "cut sho', "broken_row"),
        (b"[1]", "broken_row"),
        (b'{"text": "Deep.", "x": ' + b"[" * 500 + b"]" * 500 + b"}", "broken_row"),
        (b'{"text": "a \xff byte"}', "invalid_bytes"),
        (b'{"text": "half \\ud83d"}', "invalid_bytes"),
        (b'{"text": null}', "empty_text"),
        (b'{"text": " "}', "empty_text"),
        (b'{"text": NaN}', "empty_text"),
        (b"{}", "empty_text"),
        (b'{"text": 5}', "not_text"),
        (b'{"text": ["a"]}', "not_text"),
        (b'{"text": "Hi.", "target_cefr": "easy"}', "bad_target"),
        (b'{"text": "Hi.", "max_rounds": 0}', "bad_max_rounds"),
        (b'{"text": "Hi.", "max_rounds": 1e30}', "bad_max_rounds"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_json_line_costs_one_row(read, line, reason):
    assert texts(read("a.jsonl", line + b'\n{"text": "Fine."}')) == [reason, "Fine."]


@pytest.mark.parametrize(
    "line", ["“It’s naïve” – the café’s owner said so.", "Қала әкімі жаңа көпірдің құрылысын бастады."]
)
def test_a_stray_byte_in_utf8_is_refused_and_then_costs_one_row(read, line):
    for at in range(len(line.encode())):
        damaged = line.encode()[:at] + b"\x92\xe9\xff"[at % 3 :][:1] + line.encode()[at:]
        content = damaged + "\nFine, née Brontë.".encode()
        with pytest.raises(UsageError, match="--encoding utf-8"):
            read("a.txt", content)
        assert texts(read("a.txt", content, encoding="utf-8")) == ["invalid_bytes", "Fine, née Brontë."]


def test_an_encoding_in_doubt_is_asked_for(read):
    text = "Düsseldorf’s council will purchase additional buses."
    content = delimited([(1, text), (2, text)]).encode("cp1252")
    with pytest.raises(UsageError, match=r"Windows-1252.*--encoding"):
        read("a.csv", content)
    assert texts(read("a.csv", content, encoding="cp1252")) == [text, text]


@pytest.mark.parametrize("encoding", ["kz1048", "ptcp154", "utf-16"])
def test_kazakh_encodings(read, encoding):
    text = "Қала әкімі жаңа көпірдің құрылысын бастады. Бұл жұмыс келесі жылы аяқталады."
    assert texts(read("a.txt", text.encode(encoding))) == [text]


@pytest.mark.parametrize("shift", ["", "x"])
def test_a_character_at_the_end_of_the_first_megabyte(read, shift):
    text = shift + "қ" * 600_000
    assert texts(read("a.txt", text)) == [text]


def test_an_ascii_file_is_utf8(tmp_path):
    (tmp_path / "a.txt").write_text("Plain text.")
    assert open_source(*find_inputs([str(tmp_path)]), ReadSettings()).encoding == "utf-8"


def test_a_json_array_of_strings(read):
    assert texts(read("a.json", '["One.", null, 5, "Two."]')) == ["One.", "empty_text", "not_text", "Two."]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('id,text\n1,"Never closed\n2,Fine.\n3,"Fine, too."\n', ["broken_row", "Fine.", "Fine, too."]),
        ("id,text\n1,Not, quoted\n2\n3,Fine.,,\n", ["broken_row", "empty_text", "Fine."]),
        ('id\ttext\n1\t"No," she said.\n', ['"No," she said.']),
        (
            'id\ttext\n1\t"We will\n2\tbuild\n3\tit."\n4\tHe left.\n',
            ['"We will', "build", 'it."', "He left."],
        ),
        ('id\ttext\n1\t"Bring:\n•\tbread\n2.\tmilk"\n', ["Bring:\n•\tbread\n2.\tmilk"]),
        ('text,id\n"In C:\\new, yes."  ,1\n"In C:\\",2\n', ["In C:\\new, yes.", "In C:\\"]),
        ('text\nOne, two; three.\n""\n', ["One, two; three.", "empty_text"]),
    ],
)
def test_loosely_written_csv(read, content, expected):
    assert texts(read("a.csv", content)) == expected


def test_a_rows_own_settings_and_other_columns(read):
    first, second = read("a.csv", "text,Target CEFR,max_rounds,tag,tag\nOne., a2,3.0,x,y\nTwo.,,,,\n")
    assert (first.id, first.target, first.max_rounds) == ("a.csv:1", Level.A2, 3)
    assert json.loads(first.extra) == {"max_rounds": "3.0", "tag": "x", "tag_5": "y"}
    assert (second.target, second.max_rounds, second.unusable) == (None, None, None)


def test_values_that_json_lacks_are_kept_in_extra(read):
    columns = {
        "text": [b"Stored as bytes."],
        "score": [float("nan")],
        "day": [date(2024, 2, 1)],
        "at": pa.array([1], pa.timestamp("ns")),
        "blob": [b"\xff"],
        "price": [[Decimal("1.10")]],
    }
    (record,) = read("a.parquet", parquet(columns))
    assert record.text == "Stored as bytes."
    assert json.loads(record.extra) == {
        "score": None,
        "day": "2024-02-01",
        "at": "1970-01-01 00:00:00.000000001",
        "blob": "/w==",
        "price": ["1.10"],
    }
    (record,) = read("a.jsonl", '{"text": "Fine.", "note": "\\ud83d"}')
    assert (record.unusable, json.loads(record.extra)) == (None, {"note": "\ufffd"})


@pytest.mark.parametrize(
    ("name", "content", "rows", "expected"),
    [
        ("a.txt", "\nOne.\nTwo.\n\n", None, ["One.", "Two."]),
        ("a.txt", "One \r\nwrapped.\r\n \r\n\r\nTwo.", None, ["One\nwrapped.", "Two."]),
        ("a.txt", "One\nwrapped.\n\nTwo.", "line", ["One", "wrapped.", "Two."]),
        ("a.txt", "One.\n\nTwo.\n", "file", ["One.\n\nTwo."]),
        ("a.md", "# One\n\nTwo.\n", None, ["# One\n\nTwo."]),
        ("a.txt", "", None, []),
    ],
)
def test_rows_of_plain_text(read, name, content, rows, expected):
    assert texts(read(name, content, rows=rows)) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b"kind;body\ntext;Hello, you, there.\n"),
        ("a.jsonl", b'{"kind": 1}\n{"body": "Hello."}\n'),
        ("a.parquet", parquet({"kind": [1], "body": ["Hello."]})),
        ("a.xlsx", workbook([["kind", "body"], ["text", "Hello."]])),
    ],
    ids=["csv", "jsonl", "parquet", "xlsx"],
)
def test_a_missing_column_is_refused_with_those_there_are(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (file,) = find_inputs([str(tmp_path)])
    with pytest.raises(UsageError, match="--text-column one of: 'kind', 'body'"):
        check_input(file, ReadSettings())
    with pytest.raises(UsageError, match="--id-column one of: 'kind', 'body'"):
        check_input(file, ReadSettings(text_column="Body", id_column="key"))


@pytest.mark.parametrize("name", ["clean.parquet", "sheets.xlsx", "packed.jsonl.gz", "packed.csv.zst"])
def test_a_file_cut_short_is_refused(read, name):
    with pytest.raises(UsageError, match=name):
        read(name, SAVED_AS[name][:-20])


def test_a_workbook_that_openpyxl_cannot_load_is_refused(read):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.create_chartsheet()
    book.save(stream)
    with pytest.raises(UsageError, match="save it as CSV"):
        read("a.xlsx", stream.getvalue())


def test_a_book_fits_in_a_row_and_a_bomb_is_refused(read):
    book = "It was a long, long night.\n" * 150_000
    assert texts(read("a.csv", delimited([("1", book)]))) == [book]
    with pytest.raises(UsageError, match="more than 20,000,000 characters"):
        read("a.txt", b"word " * 4_000_001)
    with pytest.raises(UsageError, match="expands to over 200 times"):
        read("a.txt.gz", gzip.compress(b"\n" * 2**20) * 1000)


def test_the_onestop_articles_are_read_as_they_were_saved(public_data):
    files = find_inputs([str(public_data / "english/onestop")])
    assert len(files) == 189
    for file in files:
        records = list(read_records(file, ReadSettings(text_column="intermediate")))
        assert records
        assert {record.unusable for record in records} <= {None, "empty_text"}
        # What Windows-1252 and Mac Roman make of each other's quotes.
        assert not set("ÒÕ") & set("".join(record.text or "" for record in records))
        assert not any("ís " in (record.text or "").replace("París", "") for record in records)


_CELL = st.text(st.sampled_from('ab ,;|"\t\n’қ'), min_size=1).map(lambda text: f"x{text}")


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.tuples(_CELL, _CELL), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_any_well_formed_csv_comes_back_as_written(read, rows, separator):
    # A cell whose lines hold tabs can be just like several rows.
    assume(separator != "\t" or not any({"\t", "\n"} <= set("".join(row)) for row in rows))
    records = read("any.csv", delimited(rows, delimiter=separator))
    assert [(record.id, record.text) for record in records] == rows


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.binary(max_size=20).map(lambda line: b"x" + line.translate(None, b"\r\n"))))
def test_any_bytes_in_json_lines_give_one_row_a_line(read, lines):
    assert len(read("any.jsonl", b"\n".join([b'{"text": "Fine."}', *lines]))) == len(lines) + 1
