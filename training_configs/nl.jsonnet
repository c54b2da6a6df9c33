(import 'common.libsonnet').language('nl', 'Dutch-Alpino')
