// XLM-R base on English-EWT, with steps sized for a GPU.
local common = import 'common.libsonnet';

common.fast + common.treebanks(['English-EWT']) + {
  name:: 'English-EWT',
  language:: 'en',
  epochs:: 2,
  warmup_epochs:: 0.15,
  rate:: 1.5e-4,
  model+: { network+: { segmenter_layers: 8 } },
  data_loader+: { batch_wordpieces: 4000, passes: 4, passage_share: 0.5 },
}
