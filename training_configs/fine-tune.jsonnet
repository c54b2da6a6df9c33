// One small TREEBANK, usually with START_FROM naming a multilingual archive.
local common = import 'common.libsonnet';
local treebank = common.variable('TREEBANK', 'Tamil-TTB');

common.fast + common.treebanks([treebank]) + {
  name:: std.split(treebank, '/')[0],
  epochs:: 2,
  warmup_epochs:: 0.15,
  model+: { network+: { segmenter_layers: 8 } },
  data_loader+: { batch_wordpieces: 800, passes: 12 },
}
