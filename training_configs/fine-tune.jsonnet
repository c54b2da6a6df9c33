// XLM-R large on one small TREEBANK, usually with START_FROM naming a multilingual archive.
local common = import 'common.libsonnet';
local treebank = common.variable('TREEBANK', 'Tamil-TTB');

common.fast + common.treebanks([treebank]) + {
  name:: std.split(treebank, '/')[0],
  encoder:: 'FacebookAI/xlm-roberta-large',
  epochs:: 6,
  warmup_epochs:: 0.5,
  rate:: 4e-5,
  head_rate:: 1e-3,
  model+: { network+: { segmenter_layers: 12 } },
  data_loader+: { batch_wordpieces: 700, passes: 4 },
}
