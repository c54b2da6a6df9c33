// One model for the UD treebanks that TREEBANKS lists, with commas between them. Smaller treebanks
// are drawn more often. Any other configuration can then start from its archive, with START_FROM.
local common = import 'common.libsonnet';
local names = common.variable('TREEBANKS', error 'set TREEBANKS, such as Tamil-TTB,English-EWT');

common.fast + common.treebanks(std.split(names, ',')) + {
  name:: 'multilingual',
  epochs:: 3,
  warmup_epochs:: 0.25,
  rate:: 1.5e-4,
  model+: { network+: { segmenter_layers: 8 } },
  data_loader+: { batch_wordpieces: 4000, passage_share: 0.5, balance: 0.5 },
}
