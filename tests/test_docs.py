"""Each page's Python blocks run in order, and print what their comment lines say."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_blocks(page, tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
        assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", block, re.M)


def test_the_feature_shown_is_the_example_that_is_tested():
    [shown] = blocks(ROOT / "docs/training.md", "py")
    assert shown in (ROOT / "examples/own_feature.py").read_text()


def test_links_lead_to_files():
    links = [(p, x) for p in PAGES for x in re.findall(r"\]\(([^)#:]+)[)#]", p.read_text("utf-8"))]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []
