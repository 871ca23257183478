"""Time to accuracy: when sparta's default recipe passes the tuned Trainer's final F1.

python benchmarks/accuracy.py TRAIN.txt DEV.txt [--model NAME] [--epochs N]
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from commands import measure
from speed import PEERS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("dev")
    parser.add_argument("--model", default="FacebookAI/xlm-roberta-base")
    parser.add_argument("--epochs", default=5, help="the Trainer's")
    given = parser.parse_args()
    job = ["--model", given.model, "--train", given.train, "--dev", given.dev]
    with tempfile.TemporaryDirectory() as folder:
        usual = ["--epochs", given.epochs, "--batch-size", 16, "--rate", 5e-5, "--score"]
        peer = measure(PEERS, "train", *job, *usual, "--tuned", "--out", folder)
        print(f"Trainer: F1 {peer.result['f1']:.2f} after {peer.seconds:.0f} s", flush=True)
        command = [sys.executable, "-m", "sparta", "finetune", *job, "--out", Path(folder, "run")]
        start = time.perf_counter()
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as ours:
            for line in ours.stderr:
                if epoch := re.search(r"Epoch (\d+).*dev F1 ([\d.]+)", line):
                    seconds = time.perf_counter() - start
                    print(f"sparta: F1 {epoch[2]} after epoch {epoch[1]} and {seconds:.0f} s")
                    if float(epoch[2]) > peer.result["f1"]:
                        print(f"That is {peer.seconds / seconds:.1f}x as soon.")
                        return ours.terminate()
    print("sparta did not pass the Trainer.")


if __name__ == "__main__":
    main()
