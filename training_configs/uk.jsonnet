(import 'common.libsonnet').language('uk', 'Ukrainian-IU')
