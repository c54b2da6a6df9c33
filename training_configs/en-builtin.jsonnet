// The built-in English model, before it is exported.
local common = import 'common.libsonnet';

common.small + common.treebanks(['English-EWT']) + {
  name:: 'English-EWT',
  language:: 'en',
  epochs:: 40,
  rate:: 5e-4,
  model+: { network+: { segmenter_layers: 6 } },
  data_loader+: { batch_wordpieces: 3000 },
}
