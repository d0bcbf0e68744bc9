"""Runs each debugging session in the docs, and compares all that it prints. A `console` block
that does not start with `$` goes on from the one before. CLSCOPE_WRITE_DOCS=1 writes the output."""

import os
import re
import shlex
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"
BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
PROMPT = "(clscope) "
PAGES = [page for page in sorted(DOCS.rglob("*.md")) if PROMPT in page.read_text()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_transcripts(clscope, page):
    text = page.read_text()
    blocks = BLOCK.findall(text)
    answers = []
    for session in re.split(r"^\$ ", "".join(blocks), flags=re.MULTILINE)[1:]:
        start, *lines = session.splitlines()
        commands = [line.removeprefix(PROMPT) for line in lines if line.startswith(PROMPT)]
        script = clscope.write("script", "\n".join(commands))
        output = clscope(*shlex.split(start)[1:], "--commands", script, cwd=clscope.source).stdout
        answers += [f"$ {start}\n", *re.split(r"^(?=\(clscope\) )", output, flags=re.MULTILINE)[1:]]
    assert answers

    def fill(block):
        count = len(re.findall(r"^(\$|\(clscope\)) ", block[0], re.MULTILINE))
        return "".join(answers.pop(0) for _ in range(count))

    real = BLOCK.sub(fill, text)
    if os.environ.get("CLSCOPE_WRITE_DOCS"):
        page.write_text(real)
    assert page.read_text() == real
