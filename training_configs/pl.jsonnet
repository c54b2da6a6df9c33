(import 'common.libsonnet').language('pl', 'Polish-PDB')
