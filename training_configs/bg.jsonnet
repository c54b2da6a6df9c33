(import 'common.libsonnet').language('bg', 'Bulgarian-BTB')
