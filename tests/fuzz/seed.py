"""Writes a fuzzer's first inputs, from the samples: seed.py decoder|journal FOLDER"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples"


def decoder() -> Iterator[bytes]:
    for path in SAMPLES.glob("offsets-topic-*.hex"):
        for line in path.read_text().splitlines():
            key, value = (bytes.fromhex(word.strip("-")) for word in line.split())
            yield bytes([len(key)]) + key + value


def journal() -> Iterator[bytes]:
    for path in sorted(SAMPLES.glob("*.lwj")):
        whole = path.read_bytes()
        at = 16
        for _ in range(5):
            end = at + 8 + int.from_bytes(whole[at : at + 4], "little")
            yield subprocess.check_output(["zstd", "-d"], input=whole[at + 8 : end])
            at = end
        yield whole[:at]


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate({"decoder": decoder, "journal": journal}[sys.argv[1]]()):
        (folder / f"seed-{number}").write_bytes(seed)
