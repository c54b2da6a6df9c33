(import 'common.libsonnet').language('cs', 'Czech-PDT')
