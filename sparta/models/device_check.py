"""Whether a GPU computes the model's plain operations as the CPU does."""

import copy

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sparta.models.attention import BlockAttention
from sparta.models.dropout import Dropout
from sparta.models.gru import BiGru, rows
from sparta.models.hardware import CPU, to_device
from sparta.models.heads import WindowHeads
from sparta.models.kernels.attention import check_attention
from sparta.models.kernels.backend import Kernel, examples, outputs_and_gradients, require_agreement

_LENGTHS, _WIDTH = [3, 20, 9], 32


def _check(device: torch.device, dtype: torch.dtype) -> None:
    check_attention(BlockAttention, _WIDTH, device, dtype)
    table, weight, bias = examples((20, _WIDTH), (3 * _WIDTH, _WIDTH), (3 * _WIDTH,), dtype=dtype)
    inputs = {"embeddings": table, "weight": weight / 8, "bias": bias}
    modules = (
        BiGru(_WIDTH, _WIDTH // 2, 1),
        WindowHeads(_WIDTH, 5, True, True, events=False, dropout=0.0),
    )
    pieces = np.arange(sum(_LENGTHS))

    def small_model(table: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        gru, heads = (copy.deepcopy(module).to(table.device) for module in modules)
        states = F.layer_norm(F.embedding(to_device(pieces % 20, table.device), table), (_WIDTH,))
        qkv = F.gelu(F.linear(states, weight, bias)).unflatten(1, (3, 2, -1))
        states = states + BlockAttention(_LENGTHS, states, Dropout())(qkv, 0.0).flatten(1)
        logits = heads(gru(rows(states, pieces), _LENGTHS)[0], _LENGTHS, [1, 2])
        losses = F.cross_entropy(
            logits.words, to_device(pieces % 5, table.device), reduction="none"
        )
        return torch.cat([losses, logits.sentences, logits.documents])

    found = outputs_and_gradients(small_model, inputs, device, dtype)
    require_agreement(found, outputs_and_gradients(small_model, inputs, CPU), dtype)


DEVICE_CHECK = Kernel("the GPU in this precision", ("cuda", "mps"), _check)
