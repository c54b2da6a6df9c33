(import 'common.libsonnet').language('sv', 'Swedish-Talbanken')
