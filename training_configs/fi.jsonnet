(import 'common.libsonnet').language('fi', 'Finnish-TDT')
