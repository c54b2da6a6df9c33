// One model for the UD treebanks that TREEBANKS lists, with commas between them. Smaller treebanks
// are drawn more often. Any other configuration can then start from its archive, with START_FROM.
local common = import 'common.libsonnet';
local names = common.variable('TREEBANKS', error 'set TREEBANKS, such as Tamil-TTB,English-EWT');

common.fast + common.treebanks(std.split(names, ',')) + {
  name:: 'multilingual',
  epochs:: 2,
  warmup_epochs:: 0.2,
  data_loader+: { batch_wordpieces: 700, passage_share: 0.1, balance: 0.5 },
}
