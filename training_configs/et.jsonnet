(import 'common.libsonnet').language('et', 'Estonian-EDT')
