(import 'common.libsonnet').language('ar', 'Arabic-PADT')
