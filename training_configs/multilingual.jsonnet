// One model for the UD treebanks that TREEBANKS lists, with commas between them. Smaller treebanks
// are drawn more often. Any other configuration can then start from its archive, with START_FROM.
local common = import 'common.libsonnet';
local names = common.variable('TREEBANKS', error 'set TREEBANKS, such as Tamil-TTB,English-EWT');

common.fast + common.treebanks(std.split(names, ',')) + {
  name:: 'multilingual',
  encoder:: 'FacebookAI/xlm-roberta-large',
  epochs:: 3,
  warmup_epochs:: 0.3,
  rate:: 6e-5,
  head_rate:: 1e-3,
  model+: { network+: { segmenter_layers: 12 } },
  data_loader+: { batch_wordpieces: 4000, passes: 2, balance: 0.5 },
}
