#!/usr/bin/env python3
"""Writes abuse.txt from the word list of the rustrict crate. Raise VERSION and run it, and then run bench/names.py.

The crate itself is not linked: it matches inside words, and gives no way to read its list.
"""

import csv
import os
import re
import subprocess
from pathlib import Path

VERSION = "0.7.39"
# The list weighs each word for each kind of offence: 1 is mild, 2 moderate and 3 severe.
LEAST_WEIGHT = {"profane": 2, "offensive": 2, "sexual": 2, "mean": 3}
# People's names, and ordinary words.
INNOCENT = """
    adolf bich bobs cracker deek dic dick dik dong dyke eff faqing flange flick fok fook fu fuch fuqing ghetto gooch
    ho hoar hooker kum lesbian muff nasi nga ngal niger phuc phuk pp pps queer secs shiting tit vixen xxx
"""
# The list calls these mild, or has only another spelling.
ALSO = """
    eatass fatass gook jizm killyourself knobhead milf nmsl paki pedo piss spastic spic wetback
    傻逼 草你妈 你妈死了 吃屎 希特勒 纳粹 🖕
"""


def crate_folder() -> Path:
    subprocess.run(["cargo", "info", "--quiet", f"rustrict@{VERSION}"], check=True, stdout=subprocess.DEVNULL)
    cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    return next(cargo_home.glob(f"registry/src/*/rustrict-{VERSION}"))


def is_usable(word: str) -> bool:
    """Leaves out what is spelt with look-alikes for the crate's own matching, and signs that innocent names hold."""
    return bool(re.fullmatch(r"[a-z0-9]+|8=+D|[\u3400-\u9fff\U0001f300-\U0001faff]+", word))


def main() -> None:
    crate = crate_folder()
    words = set(ALSO.split())
    with (crate / "src/profanity.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            word = re.sub("[ -]", "", row["word"])
            if is_usable(word) and any(int(row[kind]) >= least for kind, least in LEAST_WEIGHT.items()):
                words.add(word.lower())
    licence = next(crate.glob("LICENSE*MIT*")).read_text().splitlines()
    heading = [f"Written by update_words.py from the word list of rustrict {VERSION}.", "", *licence]
    lines = [f"# {line}".strip() for line in heading] + sorted(words - set(INNOCENT.split()))
    Path(__file__).with_name("abuse.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
