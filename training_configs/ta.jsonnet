// With 400 training sentences, the paper trains Tamil more slowly and for longer.
(import 'common.libsonnet').language('ta', 'Tamil-TTB', paper_changes={
  rate:: 1e-5,
  warmup_epochs:: 5,
  data_loader+: { batch_size: 1 },
  trainer+: { patience: 40 },
})
