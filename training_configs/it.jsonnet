(import 'common.libsonnet').language('it', 'Italian-ISDT')
