"""XLM-R large with random weights, for timing on a machine that cannot reach the hub.

python benchmarks/random_encoder.py TOKENIZER.json OUT
"""

import sys

import transformers

if __name__ == "__main__":
    tokenizer_file, out = sys.argv[1:]
    config = transformers.XLMRobertaConfig(
        vocab_size=250002,
        hidden_size=1024,
        num_hidden_layers=24,
        num_attention_heads=16,
        intermediate_size=4096,
        max_position_embeddings=514,
        type_vocab_size=1,
        layer_norm_eps=1e-5,
    )
    transformers.XLMRobertaForMaskedLM(config).save_pretrained(out)
    roles = {"cls": "<s>", "sep": "</s>", "pad": "<pad>", "unk": "<unk>", "mask": "<mask>"}
    transformers.PreTrainedTokenizerFast(
        tokenizer_file=tokenizer_file,
        model_max_length=512,
        **{f"{role}_token": piece for role, piece in roles.items()},
    ).save_pretrained(out)
