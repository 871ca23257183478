# `sparta pretrain` shards the encoder's layers, and chooses the precision and the wrapping itself.
compute_environment: LOCAL_MACHINE
distributed_type: FSDP
fsdp_config:
  fsdp_version: 2
num_machines: 1
num_processes: 2
mixed_precision: "no"
