"""BERT and RoBERTa encoders on a flat batch: windows end to end, with no padding.

Shapes: N pieces in the batch, W the model's width.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sparta.errors import InputError
from sparta.models.attention import BLOCK_PIECES, Attention, AttentionFor, BlockAttention
from sparta.models.checkpoint import Checkpoint
from sparta.models.dropout import Dropout
from sparta.models.encoder import Encoder
from sparta.models.hardware import to_device
from sparta.models.kernels.attention import attention_on
from sparta.models.kernels.backend import Backend
from sparta.models.kernels.dropout import SLICED_DROPOUT, SlicedDropout
from sparta.models.kernels.linear import PACKED_LINEAR, PackedLinear
from sparta.models.linear import Linear
from sparta.models.table import PieceTable

# Model type: the start of transformers' class names, and the prefix of its weights.
_FAMILIES = {
    "bert": ("Bert", "bert"),
    "camembert": ("Camembert", "roberta"),
    "roberta": ("Roberta", "roberta"),
    "xlm-roberta": ("XLMRoberta", "roberta"),
}
# A layer's parts, and the stored modules that each is made of.
_LAYER_PARTS = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
    "output_norm": ("output.LayerNorm",),
}
LINEAR_PARTS = ("qkv", "mix", "widen", "narrow")
_ROWS = 32


def can_run_flat(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in _FAMILIES
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )


class StoredWeights:
    """A checkpoint's tensors by name, with or without a head's prefix."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._name = checkpoint.name
        self.prefix = _FAMILIES[checkpoint.config["model_type"]][1]
        self._epsilon = checkpoint.config.get("layer_norm_eps", 1e-12)
        self.tensors = {
            # The first BERT checkpoints use TensorFlow's names for a norm's parameters.
            name.removeprefix(f"{self.prefix}.")
            .replace("LayerNorm.gamma", "LayerNorm.weight")
            .replace("LayerNorm.beta", "LayerNorm.bias"): tensor
            for name, tensor in checkpoint.weights().items()
        }

    def __getitem__(self, name: str) -> Tensor:
        if name not in self.tensors:
            raise InputError(f"The weights of {self._name} lack {name}; its config.json needs it.")
        return self.tensors[name]

    def _joined(self, modules: Sequence[str]) -> tuple[Tensor, Tensor]:
        weight, bias = (
            torch.cat([self[f"{module}.{kind}"] for module in modules]).float()
            for kind in ("weight", "bias")
        )
        return weight, bias

    def linear(self, *modules: str, gelu: bool = False) -> Linear:
        return Linear(*self._joined(modules), gelu)

    def norm(self, module: str) -> nn.LayerNorm:
        weight, bias = self._joined([module])
        norm = nn.LayerNorm(len(weight), self._epsilon)
        norm.weight.data, norm.bias.data = weight, bias
        return norm


class Layer(nn.Module):
    def __init__(self, stored: StoredWeights, index: int, heads: int) -> None:
        super().__init__()
        names = {
            part: [f"encoder.layer.{index}.{module}" for module in modules]
            for part, modules in _LAYER_PARTS.items()
        }
        self.heads = heads
        self.qkv = stored.linear(*names["qkv"])
        self.mix = stored.linear(*names["mix"])
        self.attention_norm = stored.norm(*names["attention_norm"])
        self.widen = stored.linear(*names["widen"], gelu=True)
        self.narrow = stored.linear(*names["narrow"])
        self.output_norm = stored.norm(*names["output_norm"])

    def forward(
        self,
        states_NW: Tensor,
        attend: Attention,
        dropout: Dropout,
        rates: tuple[float, float],
        keep: Tensor | None,
    ) -> Tensor:
        rate, attention_rate = rates
        qkv_N3HD = self.qkv(states_NW).unflatten(1, (3, self.heads, -1))
        mixed_NW = attend(qkv_N3HD, attention_rate).flatten(1)
        if keep is not None:
            # Nothing reads the last layer's other pieces, so the rest of it skips them.
            states_NW, mixed_NW = states_NW.index_select(0, keep), mixed_NW.index_select(0, keep)
            if not len(keep):
                return states_NW
        states_NW = self.attention_norm(dropout.add(states_NW, self.mix(mixed_NW), rate))
        return self.output_norm(dropout.add(states_NW, self.narrow(self.widen(states_NW)), rate))


class FlatEncoder(Encoder):
    def __init__(self, checkpoint: Checkpoint, layers: int | None, dropout: float | None) -> None:
        super().__init__()
        config, stored = checkpoint.config, StoredWeights(checkpoint)
        self.family, self._prefix = _FAMILIES[config["model_type"]]
        self.width, self._heads = config["hidden_size"], config["num_attention_heads"]
        self._first_position = checkpoint.first_position
        self._rates = (
            config.get("hidden_dropout_prob", 0.1) if dropout is None else dropout,
            config.get("attention_probs_dropout_prob", 0.1) if dropout is None else dropout,
        )
        self._dtype, self._slices_dropout = torch.float32, False
        self.has_float32_states = False
        """Whether only attention takes the backend's precision."""
        self._attention: AttentionFor = BlockAttention
        # Mapped on its own, so that the layers' pages are released once they are copied.
        self.table = PieceTable(StoredWeights(checkpoint)["embeddings.word_embeddings.weight"])
        self.positions, self.segments = (
            nn.Parameter(stored[f"embeddings.{name}_embeddings.weight"].float().clone())
            for name in ("position", "token_type")
        )
        self.embedding_norm = stored.norm("embeddings.LayerNorm")
        self.layers = nn.ModuleList(
            Layer(stored, index, self._heads)
            for index in range(config["num_hidden_layers"])[:layers]
        )

    def encode(self, windows: Sequence[np.ndarray], keep: np.ndarray | None) -> Tensor:
        pieces = sum(map(len, windows))
        if not self.positions.is_cpu or pieces < 8 * _ROWS:
            return self._encode(windows, keep)
        # oneDNN compiles its kernels anew for each number of rows, which costs a tenth of a
        # pass. A few filler rows make the numbers repeat.
        keep = np.arange(pieces) if keep is None else keep
        filler = [windows[0][:1]] * (-pieces % _ROWS)
        return self._encode([*windows, *filler], np.pad(keep, (0, -len(keep) % _ROWS)))[: len(keep)]

    def _encode(self, windows: Sequence[np.ndarray], keep: np.ndarray | None) -> Tensor:
        device, lengths = self.positions.device, [len(window) for window in windows]
        positions = np.concatenate([np.arange(n) for n in lengths]) + self._first_position
        states_NW = self.embedding_norm(
            self.table.look_up(np.concatenate(windows), device)
            + F.embedding(to_device(positions, device), self.positions)
            + self.segments[0]
        ).to(self._state_type)
        rates = self._rates if self.training else (0.0, 0.0)
        largest_mask = max(states_NW.numel(), self._heads * max(BLOCK_PIECES, *lengths) ** 2)
        dropout = SlicedDropout(largest_mask) if self._slices_dropout else Dropout()
        attend = self._attention(lengths, states_NW.new_empty(0, dtype=self._dtype), dropout)
        states_NW = dropout(states_NW, rates[0])
        kept = None if keep is None else to_device(keep, device)
        for depth, layer in enumerate(self.layers, start=1):
            last = depth == len(self.layers)
            states_NW = layer(states_NW, attend, dropout, rates, kept if last else None)
        return states_NW

    @property
    def _state_type(self) -> torch.dtype:
        return torch.float32 if self.has_float32_states else self._dtype

    def compute_on(self, backend: Backend) -> None:
        self._dtype = backend.dtype
        self.layers.to(self._state_type)
        self._attention = attention_on(backend, self.width // self._heads)
        self._slices_dropout = self.training and backend.uses(SLICED_DROPOUT)

    def for_inference(self, backend: Backend) -> Self:
        super().for_inference(backend)
        if backend.uses(PACKED_LINEAR):
            for layer in self.layers:
                for part in LINEAR_PARTS:
                    if isinstance(linear := getattr(layer, part), Linear):
                        setattr(layer, part, PackedLinear(linear))
        return self

    def train_rows(self, pieces: Collection[int] | None) -> None:
        self.table.train_rows(pieces)

    def stored_weights(self) -> dict[str, Tensor]:
        weights = {
            "embeddings.word_embeddings.weight": self.table.whole(),
            "embeddings.position_embeddings.weight": self.positions,
            "embeddings.token_type_embeddings.weight": self.segments,
            "embeddings.LayerNorm.weight": self.embedding_norm.weight,
            "embeddings.LayerNorm.bias": self.embedding_norm.bias,
        }
        for name, joined in self.layers.named_parameters():
            index, part, kind = name.split(".")
            modules = _LAYER_PARTS[part]
            for module, tensor in zip(modules, joined.chunk(len(modules)), strict=True):
                weights[f"encoder.layer.{index}.{module}.{kind}"] = tensor
        return {f"{self._prefix}.{name}": tensor for name, tensor in weights.items()}
