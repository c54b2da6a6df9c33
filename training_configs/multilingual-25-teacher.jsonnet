// The teacher for multilingual-25.jsonnet. It needs a GPU.
local common = import 'common.libsonnet';

(import 'multilingual-25.jsonnet') + common.teacher + {
  name:: 'multilingual teacher',
  rate:: 8e-5,
  epochs:: 4,
  warmup_epochs:: 0.3,
}
