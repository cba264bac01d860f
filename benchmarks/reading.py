"""Ten times the input should take about ten times as long to read, whatever its shape.

python -m benchmarks.reading [LARGEST_SIZE_IN_BYTES]
"""

import sys
import time
from collections.abc import Callable

from kb.reading import read_report
from kb.reading.decoding import MAX_INPUT_BYTES, decode
from kb.redaction import redact

FRAME = '  File "/env/lib/python3.11/site-packages/torch/nn/modules/module.py", line 1501, in _call_impl\n'
TRACEBACK = (
    "Traceback (most recent call last):\n"
    + f"{FRAME}    return forward_call(*args, **kwargs)\n" * 8
    + "RuntimeError: mat1 and mat2 shapes cannot be multiplied (4x3 and 2x5)\n"
)
# Each is repeated up to the size. The word "error" keeps a stretch from being skimmed past.
SHAPES = {
    "training log": "2025-01-02 10:11:12 INFO step 17 of 9000, loss 0.25, learning rate 0.0001\n",
    "many lines, none skimmed": "[rank0]: step 17 of 9000, mean error 0.25, learning rate 0.0001\n",
    "many tracebacks": TRACEBACK,
    "one huge line of tracebacks": TRACEBACK.replace("\n", " "),
    "one huge word": "ValueError",
    "unclosed quotes and brackets": 'File "[(`<!-- error: {"',
    "one endless chain": "KeyError: 1\nDuring handling of the above exception, another exception occurred:\n",
    "near-secrets": "hf_ sk- Bearer ://a:b wandb eyJ-MN error -----BEGIN PRIVATE KEY-----",
}


def read(data: bytes) -> None:
    read_report(redact(decode(data)))


def seconds(work: Callable[[bytes], None], data: bytes, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work(data)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    largest = int(sys.argv[1]) if len(sys.argv) > 1 else MAX_INPUT_BYTES
    sizes = (largest // 100, largest // 10, largest)
    print(f"CPU seconds to decode, redact and read {', '.join(f'{size:,}' for size in sizes)} bytes")
    for name, unit in SHAPES.items():
        whole = (unit * (largest // len(unit) + 1)).encode()
        small, middle, large = (seconds(read, whole[:size], 1 if size == largest else 3) for size in sizes)
        ratios = f"x{middle / small:.1f}, x{large / middle:.1f}"
        print(f"{name:30} {small:7.3f} {middle:7.3f} {large:7.3f}   {ratios}")


if __name__ == "__main__":
    main()
