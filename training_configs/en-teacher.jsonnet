// The teacher for en-student.jsonnet. It needs a GPU.
local common = import 'common.libsonnet';

(import 'en-student.jsonnet') + common.teacher + {
  name:: 'English-EWT teacher',
  rate:: 5e-5,
  epochs:: 20,
  warmup_epochs:: 1.5,
  data_loader+: { batch_wordpieces: 2500, passes: 1, passage_share: 0.5 },
}
