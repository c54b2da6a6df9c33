// A toy English model from the fixtures' 26 sentences, for scripts/demo. Run it in the checkout.
(import 'common.libsonnet').small {
  name:: 'demo',
  language:: 'en',
  epochs:: 25,
  train_data_path: 'fixtures/train.conllu',
  data_loader+: { batch_wordpieces: 60 },
  trainer+: { patience: null, checkpointer+: { save_completed_epochs: false } },
}
