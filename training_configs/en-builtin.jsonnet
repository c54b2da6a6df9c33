// The built-in English model, before it is exported: 50 passes over the data.
local common = import 'common.libsonnet';

common.small + common.treebanks(['English-EWT']) + {
  name:: 'English-EWT',
  language:: 'en',
  encoder:: 'intfloat/e5-small-v2',
  epochs:: 10,
  warmup_epochs:: 0.4,
  rate:: 4e-4,
  model+: { network+: { segmenter_layers: 6 } },
  data_loader+: { batch_wordpieces: 4000, passes: 5, token_masking: 0.15 },
}
