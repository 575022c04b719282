"""Reads the README and docs/. docs/architecture.md describes the markers before a code block."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
MARKER = re.compile(r"<!-- (needs|file|quotes): (.+) -->")


@dataclass(frozen=True)
class Block:
    path: Path
    line: int
    language: str
    text: str
    needs: str = ""
    file: str = ""
    quotes: str = ""

    def __str__(self):
        return f"{self.path.name}:{self.line}"


class Page:
    def __init__(self, path):
        self.path = path
        self.blocks, self.spans, self.links, self.anchors = [], [], [], set()
        tokens = MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))
        for before, token in zip([None, *tokens], tokens, strict=False):
            if token.type in ("fence", "code_block"):
                marker = before and MARKER.fullmatch(before.content.strip())
                marks = {marker[1]: marker[2]} if marker else {}
                self.blocks.append(
                    Block(path, token.map[0] + 2, token.info, token.content, **marks)
                )
            elif token.type == "inline":
                self.read_text(token.children, is_heading=before.type == "heading_open")
            if token.type in ("html_block", "inline"):
                self.links += re.findall(r'<\w+ [^>]*\b(?:src|href)="([^"]*)"', token.content)

    def read_text(self, parts, is_heading):
        for part in parts:
            if part.type == "code_inline":
                self.spans.append(part.content)
            self.links += [part.attrs[key] for key in ("href", "src") if key in part.attrs]
        if is_heading:  # GitHub's rule.
            title = "".join(part.content for part in parts).lower()
            self.anchors.add(re.sub(r"[^\w -]", "", title).replace(" ", "-"))

    def __str__(self):
        return self.path.name


PAGES = [Page(path) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]]
BLOCKS = [block for page in PAGES for block in page.blocks]
