(import 'common.libsonnet').language('lv', 'Latvian-LVTB')
