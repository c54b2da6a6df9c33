// XLM-R base on English-EWT: 30 passes over the data.
local common = import 'common.libsonnet';

common.fast + common.treebanks(['English-EWT']) + {
  name:: 'English-EWT',
  language:: 'en',
  epochs:: 6,
  warmup_epochs:: 0.3,
  rate:: 1e-4,
  model+: { network+: { segmenter_layers: 8 } },
  data_loader+: { batch_wordpieces: 4000, passes: 5, token_masking: 0.15 },
}
