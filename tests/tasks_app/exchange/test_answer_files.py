"""Tables as people save them."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.families import FAMILIES
from tasks_app.exchange import delimited, limits
from tasks_app.exchange.answers import read_answers
from tasks_app.exchange.cells import read_number, read_time
from tasks_app.exchange.errors import BadFile
from tasks_app.exchange.source import ReadOptions
from tasks_app.exchange.tables import read_table
from tasks_app.exchange.writers import WRITERS

ROWS = [("007", "ann", "NA"), ("007", "bo", "None"), ("010", "ann", 'a,"b"\nc'), ("010", "bo", "NA")]
CLEAN = 'task,worker,label\n007,ann,NA\n007,bo,None\n010,ann,"a,""b""\nc"\n010,bo,NA\n'


def read(contents, family="choice", **options):
    file = io.BytesIO(contents.encode() if isinstance(contents, str) else contents)
    return [
        (row.task, row.worker, row.values[0])
        for row in read_answers(file, "f", FAMILIES[family], ReadOptions(**options))
    ]


VARIANTS = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "semicolons": 'task;worker;label\r\n007;ann;NA\r\n007;bo;None\r\n010;ann;"a,""b""\nc"\r\n010;bo;NA',
    "title and gaps": "My answers\n\n" + CLEAN.replace("\n010,bo", "\n,,\n\n010,bo"),
    "other names": CLEAN.replace("task,worker,label", " Item ID ,ANNOTATOR,Answer"),
    "wide": 'id,ann,bo\n007,NA,None\n010,"a,""b""\nc",NA\n',
    **{suffix: b"".join(write(["task", "worker", "label"], ROWS)) for suffix, write in WRITERS.items()},
}


@pytest.mark.parametrize("name", VARIANTS)
def test_each_way_of_saving_gives_the_same_answers(name):
    assert read(VARIANTS[name]) == ROWS


@pytest.mark.parametrize(("label", "encoding"), [("虚焊的焊点不合格", "gb18030"), ("très bien, déjà vu", "cp1252")])
def test_legacy_encodings_are_read(label, encoding):
    assert read(("task;worker;label\n" + f"1;a;{label}\n" * 3).encode(encoding))[0][2] == label


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('"Rate this:\n\n""Tea"" is best."', 'Rate this:\n\n"Tea" is best.'),
        ('"Tea" is best.', '"Tea" is best.'),
        ('a 5" disk', 'a 5" disk'),
    ],
)
def test_tab_separated_cells_may_be_quoted_or_just_have_quotes(cell, text):
    assert read(f"task\tworker\tlabel\n{cell}\tann\tyes\n") == [(text, "ann", "yes")]


def test_ratings_take_decimal_commas_and_the_unicode_minus():
    assert [row[2] for row in read("task;worker;label\n1;a;−1,5\n1;b; +2 \n1;c;\n", "rating")] == [-1.5, 2, None]


def test_an_ambiguous_number_or_date_is_not_guessed():
    with pytest.raises(ValueError, match="decimal mark"):
        read_number("1,234")
    assert (read_number("1,234", ","), read_number("1,234", ".")) == (1.234, 1234)
    assert read_time("01/02/2024") is None and read_time("13/02/2024 10:00") == read_time("2024-02-13T10:00Z")


@pytest.mark.parametrize("cells", [("10,5", "1.200"), ("1.200", "10,5")])
def test_a_point_among_decimal_commas_is_not_guessed(cells):
    contents = "task;worker;label\n1;a;{}\n1;b;{}\n".format(*cells)
    with pytest.raises(BadFile, match="could mark thousands"):
        read(contents, "rating")
    assert sorted(row[2] for row in read(contents, "rating", decimal=",")) == [10.5, 1200]
    with pytest.raises(ValueError, match="not a number"):
        read_number("1.5", ",")


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    "header",
    [
        "HITId,WorkerId,AssignmentStatus,Input.text,Answer.mood",
        "ASSIGNMENT:task_id,ASSIGNMENT:worker_id,ASSIGNMENT:status,INPUT:text,OUTPUT:mood",
    ],
)
def test_other_tools_are_recognised_in_any_letter_case(header, case):
    assert read(f"{case(header)}\nt,ann,Approved,Hi,glad\nt,bo,Rejected,Hi,sad\n") == [("t", "ann", "glad")]


def test_faults_come_together_with_their_rows():
    with pytest.raises(BadFile) as refusal:
        read("task,worker,label\n1,a,x\n,b,1\n3,c,1\0\n4,d,1,extra\n", "rating")
    assert [fault.row for fault in refusal.value.faults] == [2, 3, 4, 5]


def test_columns_can_be_chosen_and_unrelated_ones_are_not_taken_for_workers():
    table = "n,who,what\n1,a,x\n"
    assert read(table, columns={"task": "n", "worker": "WHO", "label": "what"}) == [("1", "a", "x")]
    with pytest.raises(BadFile, match="no column for"):
        read(table)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [("[" * 100 + "]" * 100, "nested"), ("task,worker,label\n1,a," + "x" * (limits.CELL_CHARACTERS + 1), "longer")],
    ids=["nesting", "cell"],
)
def test_input_past_a_limit_is_refused(contents, cause):
    with pytest.raises(BadFile, match=cause):
        list(read_table(io.BytesIO(contents.encode()), "f.json" if cause == "nested" else "f.csv"))


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")), min_size=1, max_size=5))
def test_whatever_csv_we_write_reads_back_unchanged(texts):
    written = b"".join(delimited.write(["id", "text"], enumerate(texts)))
    assert [row["text"] for _number, row in read_table(io.BytesIO(written), "f")] == texts
