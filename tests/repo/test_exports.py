"""Documents as other tools save them."""

import base64
import random

from tests.samples import CURE, FLAW, FLAW_LINE, FLAWED

PATH = "docs/design/Order queue (1).md"


def google_export(image_bytes):
    """Google Docs puts each image at the end, as a reference definition on one line."""
    data = base64.b64encode(random.Random(0).randbytes(image_bytes)).decode()
    definitions = "".join(f"\n[image{n}]: <data:image/png;base64,{data}>\n" for n in (1, 2))
    return FLAWED.replace("## Design\n", "## Design ![][image1] ![][image2]\n") + definitions


def test_a_google_docs_export_with_large_images_reviews_like_the_clean_file(project, model):
    export = google_export(1_000_000)
    project.write({PATH: export})
    report = project.review()
    [blocker] = report.reviews[0].open_blockers
    assert (report.outcome, blocker.line, *blocker.quotes) == ("revise", FLAW_LINE, FLAW)
    assert {call.document.strip() for call in model.calls} == {google_export(0).strip()}

    assert project.run("apply", "--yes").returncode == 0
    assert project.read(PATH) == export.replace(FLAW, CURE)
    assert project.review().outcome == "ship"

    project.write({PATH: google_export(500_000).replace(FLAW, CURE)})
    again = project.review()
    assert (again.outcome, again.usage.calls) == ("ship", 0)
