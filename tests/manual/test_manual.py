"""Every example of the README and docs/ comes true, and every link leads somewhere."""

import os
import re
from dataclasses import replace

import pytest

import checks
from pages import BLOCKS, PAGES, ROOT, Page
from write_sources import COMPILED, name_of


def each(name, items):
    return pytest.mark.parametrize(name, items, ids=str)


@pytest.fixture
def examples():
    return os.environ.get("MANUAL_EXAMPLES") or pytest.skip("needs ./dev test -L manual")


@each("page", PAGES)
def test_examples(page, tmp_path):
    checks.run_page(page, tmp_path)


@each("block", COMPILED)
def test_compiled_example(block, examples):
    checks.check_program(block, [examples, name_of(block)])


@each("block", [block for block in BLOCKS if block.needs])
def test_example_with_needs(block, tmp_path):
    if lacking := checks.lacks(block):
        pytest.skip(f"{block} needs {', '.join(lacking)}")
    checks.run_blocks([block], tmp_path)


@each("block", [block for block in BLOCKS if block.needs and block.language != "pycon"])
def test_flags_of_example_with_needs(block):
    checks.check_flags(block, block.text)


@each("block", [block for block in BLOCKS if block.quotes])
def test_quotation(block):
    checks.check_quotation(block)


@each("page", PAGES)
def test_names_in_the_text(page):
    checks.check_prose(page)


@each("page", PAGES)
def test_links(page):
    checks.check_links(page)


def test_the_readme_lists_every_page():
    assert {str(page.path.relative_to(ROOT)) for page in PAGES[1:]} <= set(PAGES[0].links)


def test_the_pages_that_the_code_names_exist():
    folders = "cli conformance device examples python reference reports schema stats tests tools"
    named = {
        name: path
        for folder in folders.split()
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".c", ".cpp", ".cu", ".h", ".hpp", ".json", ".py")
        for name in re.findall(r"(?<![\w/])docs/[a-z-]+\.md", path.read_text(errors="replace"))
    }
    assert named
    assert not {name: path for name, path in named.items() if not (ROOT / name).exists()}


GENERATE = "samebits generate triton.randn --seed 42 --count 1"
MISTAKES = {
    "output": (f"```console\n$ {GENERATE}\n0.66061337\n```", "but the output is"),
    "output left out": (f"```console\n$ {GENERATE}\n```", "but the output is"),
    "status": (f"```console\n$ {GENERATE} --magic\n...\n```", "exits with 2"),
    "first command": (f"```sh\n{GENERATE} --magic\n{GENERATE}\n```", "exits with 2"),
    "no prompt": (f"```console\n{GENERATE}\n```", "must start with"),
    "python": ("```pycon\n>>> 1 + 1\n3\n```", "Expected"),
    "language": ("```python\nprint(1)\n```", "no test runs"),
    "indented": (f"Run\n\n    {GENERATE}", "no test runs"),
    "misspelt marker": ("<!-- need: Slurm -->\n```yaml\n- run: x\n```", "no test runs"),
    "unused file": ("<!-- file: a.toml -->\n```toml\n```", "no command uses"),
    "need": ("<!-- needs: luck -->\n```sh\ntrue\n```", "what is 'luck'"),
    "flag": ("<!-- needs: Slurm -->\n```sh\nx 'samebits run \\\n --seed 1'\n```", "no {'--seed'}"),
    "command": ("<!-- needs: minutes -->\n```sh\n./dev benchmark\n```", "has no benchmark"),
    "quotation": ("<!-- quotes: NOTICE -->\n```text\nsame bits\n```", "is not in NOTICE"),
    "flag in the text": ("Give `--magic`.", "no command takes"),
    "call in the text": ("Run `samebits report diff --level full`.", "no {'--level'}"),
    "path in the text": ("See `tests/magic.py`.", "there is no"),
    "link": ("[a](other.md)", "there is no"),
    "link in a table": ("| a |\n|---|\n| [a](other.md) |", "there is no"),
    "anchor": ("# A title\n[a](#a-title) [b](page.md#a-titel)", "no page.md#a-titel"),
    "picture": ('<img src="other.png">', "there is no"),
}


@pytest.mark.parametrize(("text", "complaint"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_found(text, complaint, tmp_path):
    (tmp_path / "page.md").write_text(text + "\n")
    page = Page(tmp_path / "page.md")
    with pytest.raises(AssertionError, match=complaint):
        checks.run_page(page, tmp_path)
        checks.check_prose(page)
        checks.check_links(page)
        for block in page.blocks:
            if block.quotes:
                checks.check_quotation(block)
            if block.needs:
                checks.lacks(block)
                checks.check_flags(block, block.text)


def test_a_wrong_or_stale_compiled_example_is_found(examples):
    block = COMPILED[0]
    wrong = replace(block, text=block.text.replace("Prints: ", "Prints: 1"))
    with pytest.raises(AssertionError, match="but the output is"):
        checks.check_program(wrong, [examples, name_of(block)])
    with pytest.raises(AssertionError, match="exits with 99"):
        checks.check_program(wrong, [examples, name_of(wrong)])
