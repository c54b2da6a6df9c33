// The built-in English model, before it is exported.
local common = import 'common.libsonnet';

common.small + common.treebanks(['English-EWT']) + {
  name:: 'English-EWT',
  language:: 'en',
  encoder:: 'intfloat/e5-small-v2',
  epochs:: 8,
  warmup_epochs:: 0.4,
  model+: { additions+: { guidelines: true }, network+: { segmenter_layers: 6 } },
  data_loader+: { batch_wordpieces: 1000 },
}
