import pytest

from tests.samples import CURE, FLAW, FLAWED, PATH, SECOND_FLAW, SOUND, TWICE_FLAWED


def saved(text, encoding, ending):
    text = text.replace("Order queue", "Caf\u00e9 queue").replace(CURE, f"{CURE}\nIt logs both.")
    return text.rstrip("\n").replace("\n", ending).encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("latin-1", "\r\n")]
)
def test_apply_and_git_apply_keep_the_encoding_line_endings_and_mode(project, reviewer, encoding, ending):
    name = "docs/design/caf\u00e9 v2.md"
    reviewer.flaws[FLAW] = f"{CURE}\nIt logs both."
    project.write({name: saved(TWICE_FLAWED, encoding, ending)})
    file = project.root / name
    file.chmod(0o750)
    project.commit()
    project.review()

    project.git("apply", stdin=project.run("--diff", "main", "--format", "patch", text=False).stdout)
    assert file.read_bytes() == saved(SOUND, encoding, ending)
    project.git("restore", ".")
    file.chmod(0o750)
    assert project.run("apply", "--yes", cwd="docs").returncode == 0
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (saved(SOUND, encoding, ending), 0o750)


def test_it_shows_each_diff_and_asks(project):
    project.write({PATH: TWICE_FLAWED})
    project.review()
    assert "--yes" in project.run("apply").stderr
    done = project.run("apply", stdin="n\ny\n")
    assert f"+{CURE}" in done.stdout
    assert project.read(PATH) == FLAWED
    assert "Open blockers: B1, B2" in project.run("apply", "B7").stderr
    assert project.run("apply", "b1", "--yes").returncode == 0
    assert project.read(PATH) == SOUND


@pytest.mark.parametrize(
    ("now", "reason"),
    [
        (FLAWED.replace(FLAW, "Something else."), "no longer in the file"),
        (f"{FLAWED}\n{FLAW}\n", "stands in 2 places"),
        (SOUND, "already applied"),
    ],
)
def test_a_patch_that_does_not_fit_is_skipped(project, now, reason):
    project.write({PATH: FLAWED})
    project.review(PATH)
    project.write({PATH: now})
    done = project.run("apply", "--yes")
    assert (done.returncode, project.read(PATH)) == (1, now)
    assert reason in done.stderr


def test_overlaps_instructions_and_characters_that_the_file_cannot_hold(project, reviewer):
    reviewer.flaws = {
        FLAW: CURE,
        "before it writes the order. Writes are keyed": "later. Writes are keyed",
        SECOND_FLAW: None,
        "A nightly job compares the row counts.": "A job \u2192 compares them.",
    }
    text = TWICE_FLAWED + "Caf\u00e9.\n"
    project.write({PATH: text.encode("latin-1")})
    project.review()
    done = project.run("apply", "--yes")
    for reason in (
        "B2 skipped: it overlaps the patch for B1",
        "B3 skipped: it is an instruction",
        "B4 skipped: the file's",
    ):
        assert reason in done.stderr
    assert (project.root / PATH).read_bytes() == text.replace(FLAW, CURE).encode("latin-1")
