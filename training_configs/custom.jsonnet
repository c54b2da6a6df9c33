// Your own CoNLL-U files. TRAIN and DEV each name a file, a folder or a glob.
local common = import 'common.libsonnet';

common.recipe('fast') {
  name:: 'custom',
  train_data_path: common.variable('TRAIN', error 'set TRAIN to your training file'),
  validation_data_path: common.variable('DEV', error 'set DEV to your development file'),
}
