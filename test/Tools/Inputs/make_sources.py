"""Saves the given file into the current folder, in the ways editors do."""

import sys
from pathlib import Path

source = Path(sys.argv[1])
text = source.read_text()
for name, encoding, newline in [
    ("plain", "utf-8", "\n"),
    ("crlf", "utf-8", "\r\n"),
    ("cr", "utf-8", "\r"),
    ("bom", "utf-8-sig", "\n"),
    ("bom-crlf", "utf-8-sig", "\r\n"),
    ("utf16", "utf-16", "\r\n"),
    ("spaced é", "utf-8", "\n"),
]:
    Path(name + source.suffix).write_text(text, encoding, newline=newline)
Path("tabs" + source.suffix).write_text(text.replace("  ", "\t").rstrip())
