// XLM-R base on English-EWT.
local common = import 'common.libsonnet';

common.fast + common.treebanks(['English-EWT']) + {
  name:: 'English-EWT',
  language:: 'en',
  epochs:: 20,
  rate:: 1.2e-4,
  model+: { network+: { segmenter_layers: 8 } },
  data_loader+: { batch_wordpieces: 3000 },
}
