"""What a person sees on a narrow terminal, and in a record."""

from council_review.core.review import ContextUse
from council_review.report import phrases
from council_review.report.screen import Screen
from tests.samples import PATH, SECOND_CURE, SECOND_FLAW, TWICE_FLAWED

ROWS = [
    ["Case", "minority_blocks on", "baseline"],
    ["order-queue.md", "2/3 67% (21-94%)", "NO VERDICT"],
]


def test_a_hanging_paragraph_fills_its_first_line():
    screen = Screen(width=30)
    screen.line(("Note: ", "yellow"), "one two three four five six seven", hang=6)
    assert screen.text == "Note: one two three four five\n      six seven\n"


def test_a_wide_table_wraps_within_its_columns():
    screen = Screen(width=41)
    screen.table(ROWS, indent=0)
    assert screen.text.splitlines() == [
        "Case            minority_blocks  baseline",
        "                on",
        "order-queue.md  2/3 67%          NO",
        "                (21-94%)         VERDICT",
    ]


def test_a_piped_table_keeps_each_row_on_one_line():
    screen = Screen()
    screen.table(ROWS)
    assert [line.split() for line in screen.text.splitlines()] == [" ".join(row).split() for row in ROWS]


def test_the_description_is_named_once_as_context():
    use = ContextUse(path="(description)", role="the pull request's description", sent=True)
    assert phrases.context([use]) == ["the pull request's description"]


def test_a_local_record_says_what_was_asked_and_argued_and_credits_no_commit_with_an_uncommitted_fix(project):
    project.write({PATH: TWICE_FLAWED})
    project.review()
    project.write({PATH: TWICE_FLAWED.replace(SECOND_FLAW, SECOND_CURE)})
    project.review()
    project.review(argue="The queue redelivers.", record="changed")
    [path] = project.root.glob("docs/council/*.md")
    text = path.read_text()
    assert "- The council asked for: Reword it.\n- Fixed. It is fixed.\n" in text
    assert "argued: revise. The argument: The queue redelivers.\n" in text
    assert "with any edits not yet committed" in text
    assert " at `" not in text
