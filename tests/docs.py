import re

from tools.lessons import ROOT


def example(page, language):
    """The first block of code on a page of the docs."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", text, re.S)[1]
