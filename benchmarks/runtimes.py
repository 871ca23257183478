"""`sparta predict` beside ONNX Runtime and OpenVINO, as whole commands, with the F1 of each.

pip install onnx onnxruntime openvino nncf
python benchmarks/runtimes.py RUN LABELLED.txt GOLD.txt [COPIES]

The peers get their export for free, and use sparta's windows and decoding.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from commands import measure, sparta
from tokenizers import Tokenizer

from sparta import read, score, write_case
from sparta.inference.decoding import Decoder, Probabilities
from sparta.inputs.pieces import PieceTokenizer
from sparta.inputs.windows import Windower
from sparta.models.description import read_description

PEERS = {
    "ONNX Runtime": "fused.onnx",
    "ONNX Runtime, int8": "int8.onnx",
    "OpenVINO": "plain.xml",
    "OpenVINO, int8": "int8.xml",
}
# Their converters would otherwise report their use.
os.environ |= {"CI": "true", "ORT_DISABLE_TELEMETRY": "1"}


def passages_of(model, documents):
    description = read_description(model)
    tokenizer = PieceTokenizer(Tokenizer.from_file(str(model / "tokenizer.json")))
    windower = Windower(tokenizer, description.max_length, description.single_sentences)
    return [windower.passage(document) for document in documents]


def export(model, labelled, folder):
    import nncf
    import openvino
    import torch
    import transformers
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    model, folder = Path(model), Path(folder)
    windows = [
        w[None] for passage in passages_of(model, read(labelled)[:16]) for w in passage.windows
    ]
    tagger = transformers.AutoModelForTokenClassification.from_pretrained(
        model, attn_implementation="eager"
    )
    example, plain = (torch.from_numpy(windows[0]),), str(folder / "plain.onnx")
    axes = {"input_names": ["ids"], "dynamic_axes": {"ids": {0: "batch", 1: "pieces"}}}
    torch.onnx.export(tagger.eval(), example, plain, dynamo=False, opset_version=17, **axes)
    optimize_model(plain, "bert").save_model_to_file(str(folder / "fused.onnx"))
    types = {"DefaultTensorType": 1}
    quantize_dynamic(
        folder / "fused.onnx",
        folder / "int8.onnx",
        ["MatMul", "Attention"],
        per_channel=True,
        extra_options=types,
    )
    converted = openvino.Core().read_model(plain)
    openvino.save_model(converted, folder / "plain.xml", compress_to_fp16=False)
    small = nncf.quantize(converted, nncf.Dataset(windows), model_type=nncf.ModelType.TRANSFORMER)
    openvino.save_model(small, folder / "int8.xml", compress_to_fp16=False)


def logits_of(exported, windows):
    """On a CPU one window at a time is fastest, since it needs no padding."""
    if exported.endswith(".onnx"):
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        session = onnxruntime.InferenceSession(exported)
        return [session.run(None, {"ids": window[None]})[0][0] for window in windows]
    import openvino

    logits = [None] * len(windows)
    compiled = openvino.Core().compile_model(exported, "CPU", {"PERFORMANCE_HINT": "THROUGHPUT"})
    queue = openvino.AsyncInferQueue(compiled)
    queue.set_callback(
        lambda done, at: logits.__setitem__(at, done.get_output_tensor().data[0].copy())
    )
    for index, window in enumerate(windows):
        queue.start_async({0: window[None]}, index)
    queue.wait_all()
    return logits


def predict(model, exported, test, out):
    passages = passages_of(Path(model), documents := read(test))
    logits = iter(logits_of(exported, [w for passage in passages for w in passage.windows]))
    found = []
    for passage in passages:
        odds = np.exp(np.concatenate([next(logits) for _ in passage.windows])[passage.firsts])
        found.append(Probabilities(odds / odds.sum(1, keepdims=True), None, None))
    write_case(out, list(Decoder([read_description(Path(model))])(documents, found)))


def compare(run, labelled, gold, copies=2):
    model, documents = Path(run, "model"), read(labelled) * int(copies)
    words = sum(len(document.words) for document in documents)
    with tempfile.TemporaryDirectory() as folder:
        write_case(test := Path(folder, "words.txt"), documents)
        measure(__file__, "export", model, labelled, folder)

        def ours(file, *options):
            out = Path(tempfile.mkdtemp(dir=folder))
            job = sparta("predict", "--model", run, "--test", file, "--out", out, *options)
            return job, next(out.glob("*.zip"))

        def theirs(file, exported):
            out = Path(tempfile.mkdtemp(dir=folder), "predicted.txt")
            return measure(__file__, "predict", model, Path(folder, exported), file, out), out

        systems = {"sparta": (ours,), "sparta --fast": (ours, "--fast")}
        for name, (call, *more) in (systems | {n: (theirs, f) for n, f in PEERS.items()}).items():
            job, f1 = call(test, *more)[0], score(gold, call(gold, *more)[1])["f1"]
            print(
                f"{name:20}{words / job.seconds:8,.0f} words/s{job.gigabytes:6.1f} GB  F1 {f1:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    step = {"export": export, "predict": predict}.get(sys.argv[1])
    step(*sys.argv[2:]) if step else compare(*sys.argv[1:])
