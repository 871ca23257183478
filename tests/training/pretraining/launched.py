"""What each launched process runs. One launch does it all, since starting one is slow."""

import json
import os
import sys
from contextlib import suppress

import sparta
from sparta.training import loop, sharding
from sparta.training.pretraining import store

if __name__ == "__main__":
    options, padded = json.loads(sys.argv[1]), sys.argv[2]
    store.PART_ARTICLES, loop._WORK_PER_SAVE = 4, 0
    save_state = loop.save_state

    def save_and_stop(path, weights, *rest):
        assert isinstance(weights, sharding.ShardedOptimiser)
        assert len(weights.masters["encoder.layers.0.qkv.weight"]) == 96 // 2
        save_state(path, weights, *rest)
        raise KeyboardInterrupt

    sparta.pretrain(out="fsdp", **options)
    sparta.pretrain(out="fsdp-bf16", **options | {"precision": "bf16"})
    sparta.pretrain(out="fsdp-padded", **options | {"model": padded})
    loop.save_state = save_and_stop
    for out in ("resumed", "stopped"):
        with suppress(KeyboardInterrupt):
            sparta.pretrain(out=out, **options)
    loop.save_state = save_state
    sparta.pretrain(out="resumed", resume=True)
    del os.environ["ACCELERATE_USE_FSDP"]
    sparta.pretrain(out="ddp", **options)
