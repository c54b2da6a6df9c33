// One small TREEBANK, from the pretrained encoder or from the archive that START_FROM names.
local common = import 'common.libsonnet';
local treebank = common.variable('TREEBANK', 'Tamil-TTB');

common.fast + common.treebanks([treebank]) + {
  name:: std.split(treebank, '/')[0],
  epochs:: 11,
  warmup_epochs:: 0.5,
  data_loader+: { passes: 2, passage_share: 0.5, token_masking: 0.15 },
}
