(import 'common.libsonnet').language('ru', 'Russian-SynTagRus')
