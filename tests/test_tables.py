"""Tables in, as programs save them, and tables of words out."""

import csv
import datetime
import io
import json
import random

import openpyxl
import pandas
import pyarrow.parquet
import pytest

from tests.support import convert, parse_files, pipeline, read, succeed, texts
from udpipe_swap import InputError, UdpipeSwapError
from udpipe_swap.corpus.formats import word_table, xlsx
from udpipe_swap.corpus.formats.records import Reading
from udpipe_swap.corpus.formats.registry import BINARY_READERS, RECORD_READERS
from udpipe_swap.corpus.formats.word_table import COLUMNS

REVIEWS = 'id,text,stars\nr1,"Hon läser, och\nhan sover.",5\nr 2,=Boken är bra.,4\n'
NAMED = {"text_column": "text", "id_column": "id"}


def records(content, kind="csv", warnings=None, **options):
    noted = [] if warnings is None else warnings
    reading = Reading(text_column="text", warn=lambda *said: noted.append(said), **options)
    if kind in BINARY_READERS:
        return list(BINARY_READERS[kind](io.BytesIO(content), "t", reading))
    return list(RECORD_READERS[kind]([content], "t", reading))


def cells(content, kind="csv", **options):
    return [record.content for record in records(content, kind, **options)]


def workbook(**sheets):
    book, saved = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def by_csv_module(delimiter, end="\r\n", quoting=csv.QUOTE_MINIMAL):
    def save(rows):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting).writerows(rows)
        return text.getvalue()

    return save


def as_excels_tsv(rows):
    def cell(text):
        return '"{}"'.format(text.replace('"', '""')) if set(text) & set('",\t\n') else text

    return "".join("\t".join(map(cell, row)) + "\r\n" for row in rows)


def frame(rows):
    return pandas.DataFrame(rows[1:], columns=rows[0])


PARTS = ["Bra", "text", "id", "é", "7", " ", " ", '"', '"', ",", ";", "|", "'", "=", "\\", "NA"]
BREAKS = ["\n", "\n\n", "\r\n", "\t"]
# Each program's format, how it saves, and what its cells can hold.
PROGRAMS = {
    "Excel's CSV": ("csv", by_csv_module(","), BREAKS),
    "Excel's CSV in Europe": ("csv", by_csv_module(";"), BREAKS),
    "R's write.csv": ("csv", by_csv_module(",", "\n", csv.QUOTE_ALL), BREAKS),
    "pandas' CSV": ("csv", lambda rows: frame(rows).to_csv(index=False), BREAKS),
    "pandas' TSV": ("tsv", lambda rows: frame(rows).to_csv(index=False, sep="\t"), BREAKS),
    "TSV with all quoted": ("tsv", by_csv_module("\t", "\n", csv.QUOTE_ALL), BREAKS),
    "Excel's TSV": ("tsv", as_excels_tsv, BREAKS),
    "plain TSV": ("tsv", lambda rows: "".join("\t".join(row) + "\n" for row in rows), []),
    "JSON Lines": ("jsonl", lambda rows: frame(rows).to_json(orient="records", lines=True), BREAKS),
    "Parquet": ("parquet", lambda rows: frame(rows).to_parquet(), BREAKS),
    "a workbook": ("xlsx", lambda rows: workbook(only=rows), ["\n", "\t"]),
}


@pytest.mark.parametrize("program", PROGRAMS)
def test_random_tables_give_back_each_row_id_and_field(program):
    kind, save, breaks = PROGRAMS[program]
    draw, parts = random.Random(program), PARTS + breaks

    def cell(least=""):
        chosen = [*draw.choices(parts, k=draw.randrange(5)), least]
        return "".join(draw.sample(chosen, len(chosen)))

    for _ in range(15 if kind == "xlsx" else 60):
        names = ["id", "text", *draw.sample(["note", "Year", "a b"], draw.randrange(3))]
        names = draw.sample(names, len(names))
        table = [
            {name: cell() for name in names} | {"id": f"r{number}", "text": cell("ord")}
            if draw.random() > 0.15 or not number
            else dict.fromkeys(names, "")
            for number in range(draw.randrange(6, 15))
        ]
        saved = save([names, *([row[name] for name in names] for row in table)])
        kept = [(str(number), row) for number, row in enumerate(table, 1) if row["text"]]
        found = [(r.id, r.fields | {"text": r.content}) for r in records(saved, kind)]
        assert found == kept, saved
        assert [r.id for r in records(saved, kind, id_column="id")] == [r["id"] for _, r in kept]


@pytest.mark.parametrize(
    "saved",
    [
        'Recensioner;;\n;;\nID;Text;stars\nr1;"Hon läser, och\nhan sover.";5\n'
        ";;\nr 2;=Boken är bra.;4\n",
        '\ufeffid\ttext\tstars\r\nr1\t"Hon läser, och\nhan sover."\t5\r\nr 2\t=Boken är bra.\t4',
        '{"id": "r1", "text": "Hon läser, och\\nhan sover.", "stars": 5}\n\n'
        '{"id": "r 2", "text": "=Boken är bra.", "stars": 4}',
        'id, text, stars\nr1, "Hon läser, och\nhan sover.", 5\nr 2, =Boken är bra., 4\n',
        workbook(a=[["Text"], [], *csv.reader(io.StringIO(REVIEWS))]),
        pandas.read_csv(io.StringIO(REVIEWS)).to_parquet(),
    ],
    ids=["titled", "tsv", "jsonl", "typed", "xlsx", "parquet"],
)
def test_a_table_gives_the_same_however_it_was_saved(tmp_path, saved):
    clean = convert(tmp_path, REVIEWS, "a.csv", **NAMED)
    assert convert(tmp_path, saved, "b", **NAMED) == clean
    assert texts(clean)[0] == "Hon läser, och han sover."
    assert read(clean)[0].comments[:2] == ["# newdoc id = r1", "# stars = 5"]


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        ('1\t"Så här\n2\tNej.\n3\tBara 5"\n4\t"Ja"\n', ['"Så här', "Nej.", 'Bara 5"', '"Ja"']),
        ('1\t"Ja", sa hon.\n2\t"Nej, tack"\n', ['"Ja", sa hon.', '"Nej, tack"']),
        ('1\tJo, då\n2\t"Nej, tack"\n', ["Jo, då", '"Nej, tack"']),
        ('1\t"Jo, då"\n2\tNej\n', ["Jo, då", "Nej"]),
        ('1\t"""Ja"""\n2\t"två\nrader"\n', ['"Ja"', "två\nrader"]),
    ],
)
def test_quotes_in_tsv_are_text_or_quoting_as_the_file_shows(rows, wanted):
    assert cells("id\ttext\n" + rows, "tsv") == wanted


def test_tsv_that_reads_two_ways_is_refused_until_the_user_says_which():
    table = 'id\ttext\n1\tJa\n2\t"Så här\n3\tBara 5"\n'
    with pytest.raises(InputError, match=r"t:3: .*--quoted"):
        cells(table, "tsv")
    assert cells(table, "tsv", quoted=False) == ["Ja", '"Så här', 'Bara 5"']
    assert cells(table, "tsv", quoted=True) == ["Ja", "Så här\n3\tBara 5"]


@pytest.mark.parametrize(
    "above", ["Text\n", "Svar, text, 2024\n", "Svar, 2024\n", "Text,\n,\n", "Av,Anna\n\n", "A\nB\n"]
)
def test_titles_are_passed_over_with_a_warning(above):
    warnings = []
    assert cells(above + "id,text\n1,Ja\n2,Nej\n", warnings=warnings) == ["Ja", "Nej"]
    assert [line for line, _ in warnings] == [1]


def test_a_row_that_holds_the_columns_name_is_no_header():
    rows = ["Ett.", "Två.", "Ring,text,eller mejla", "Tre,fyra,fem", "text"]
    assert cells("\n".join(["Text", *rows])) == rows
    for table in ("id,body,kind\n1,Ja,text\n2,Nej,bild\n", "by,body,kind\nAl,Ja,text\nBo,Nej,x\n"):
        with pytest.raises(InputError, match=r"t:1: the column text is missing: .* body, kind"):
            cells(table)


def test_a_repeated_id_is_warned_of_once():
    warnings = []
    found = records("id,text\na,Ett\nb,Två\na,Tre\nb,Fyra\n", warnings=warnings, id_column="id")
    assert [record.id for record in found] == ["a", "b", "a", "b"]
    assert [(line, "'a' is repeated" in message) for line, message in warnings] == [(4, True)]


def test_offsets_are_into_the_cell_and_text_keeps_rows_apart(tmp_path):
    table = 'id,text\r\n1,"Ett.\r\nTvå."\r\n2,Tre\r\n'
    rows = csv.DictReader(io.StringIO(convert(tmp_path, table, "a.csv", "csv", **NAMED)))
    assert [(row["start"], row["end"]) for row in rows if row["token"] == "Två"] == [("6", "9")]
    assert convert(tmp_path, table, "a.csv", "text", **NAMED) == "Ett.\r\nTvå.\n\nTre"


def test_tables_of_words_have_offsets_and_fields_and_no_formulas(tmp_path):
    (tmp_path / "a.csv").write_text(REVIEWS, "utf-8")
    for suffix in ("csv", "parquet", "xlsx"):
        parse_files(tmp_path / "a.csv", output=tmp_path / f"words.{suffix}", **NAMED)
    assert (tmp_path / "words.csv").read_bytes().startswith(b"\xef\xbb\xbfdoc_id,")
    words = pandas.read_csv(tmp_path / "words.csv")
    assert list(words) == [*COLUMNS, "stars"] and words.token.str.startswith("'=").any()
    assert list(words.loc[1, ["doc_id", "token", "start", "end"]]) == ["r1", "läser", 4, 9]
    tokens = list(words.token.str.lstrip("'"))
    assert list(pandas.read_parquet(tmp_path / "words.parquet").token) == tokens
    assert list(pandas.read_excel(tmp_path / "words.xlsx").token) == tokens


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_a_field_that_comes_late_has_its_column(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(word_table, "_HELD_ROWS", 2)
    rows = [{"text": "Ja"}] * 5 + [{"text": "Nej", "late": "x"}] + [{"text": "Ja"}] * 3
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    parse_files(tmp_path / "a.jsonl", output=tmp_path / f"w.{suffix}", text_column="text")
    words = getattr(pandas, f"read_{suffix.replace('xlsx', 'excel')}")(tmp_path / f"w.{suffix}")
    assert list(words.late.fillna("")) == [row.get("late", "") for row in rows]


def test_tables_in_a_folder_say_which_file_a_row_is_from(tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("a.csv", "b c.csv"):
        (tmp_path / "in" / name).write_text("text\nJa\n\nNej\n")
    parse_files(tmp_path / "in", output=tmp_path / "w.parquet", text_column="text")
    rows = pyarrow.parquet.read_table(tmp_path / "w.parquet").to_pylist()
    assert [(row["source_file"], row["doc_id"]) for row in rows] == [
        (name, number) for name in ("a.csv", "b c.csv") for number in "13"
    ]


def test_every_sheet_with_the_column_is_read_and_the_others_are_named():
    day, warnings = datetime.datetime(2024, 5, 1), []
    first = [["text", "day", "n"], ["Ett_x000D_\ntvå", day, 2.0]]
    found = records(workbook(A=first, Om=[["x"]], B=[["Text"], ["Tre"]]), "xlsx", warnings)
    assert [(record.content, record.fields) for record in found] == [
        ("Ett\r\ntvå", {"day": "2024-05-01", "n": "2", "source_sheet": "A"}),
        ("Tre", {"source_sheet": "B"}),
    ]
    assert "'Om'" in warnings[0][1]


def test_what_a_sheet_cannot_hold_is_refused(tmp_path, monkeypatch):
    with pytest.raises(UdpipeSwapError, match="32,767 characters"):
        convert(tmp_path, f"id,text,note\n1,Ja,{'x' * 40_000}\n", "a.csv", "xlsx", **NAMED)
    monkeypatch.setattr(xlsx, "MAX_ROWS", 2)
    with pytest.raises(UdpipeSwapError, match="at most 2 words"):
        convert(tmp_path, "Hon läser nu", "a.txt", "xlsx")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_damaged_or_unnamed_binary_table_is_explained(tmp_path, name):
    with pytest.raises(InputError, match="or damaged"):
        convert(tmp_path, b"text\nJa\n", name, text_column="text")
    with pytest.raises(InputError, match="--text-column"):
        list(pipeline().stream(tmp_path / name))


def test_a_workbook_comes_through_a_pipe_and_csv_goes_into_one_unmarked():
    options = ["parse", "--lang", "sv", "--fast", "--text-column", "text", "--output-format", "csv"]
    done = succeed(*options, stdin=workbook(a=[["text"], ["Hej"]]))
    assert [row["token"] for row in csv.DictReader(io.StringIO(done.stdout))] == ["Hej"]
    assert done.stdout.startswith("doc_id")
