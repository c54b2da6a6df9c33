// The built-in model's recipe, with the archive of en-base.jsonnet as TEACHER.
(import 'en-builtin.jsonnet') { data_loader+: { teacher: (import 'distill.jsonnet').data_loader.teacher } }
