(import 'common.libsonnet').language('sk', 'Slovak-SNK')
