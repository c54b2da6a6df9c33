(import 'common.libsonnet').language('lt', 'Lithuanian-ALKSNIS')
