// XLM-R base on English-EWT.
local common = import 'common.libsonnet';

common.fast + common.treebanks(['English-EWT']) + {
  name:: 'English-EWT',
  language:: 'en',
  epochs:: 3,
  warmup_epochs:: 0.2,
  model+: { network+: { segmenter_layers: 8 } },
  data_loader+: { batch_wordpieces: 1000, passage_share: 0.15 },
}
