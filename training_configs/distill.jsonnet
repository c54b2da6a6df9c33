// A small student that learns from TEACHER, which is any model or ensemble. It trains on TRAIN and,
// if that is set, on the plain text in UNLABELLED.
local common = import 'common.libsonnet';
local unlabelled = common.variable('UNLABELLED');

(import 'custom.jsonnet') + common.small + {
  name:: 'student',
  data_loader+: {
    teacher: {
      models: [common.variable('TEACHER', error 'set TEACHER to the model to learn from')],
      unlabelled: if unlabelled == null then [] else [unlabelled],
      weight: 0.5,
    },
  },
}
