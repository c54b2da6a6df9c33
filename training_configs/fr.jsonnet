(import 'common.libsonnet').language('fr', 'French-Sequoia')
