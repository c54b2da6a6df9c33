(import 'common.libsonnet').language('en', 'English-EWT')
