// A small English model for UD 2.16. ADDED is CoNLL-U that a teacher has labelled.
// docs/training.md has all the steps.
local common = import 'common.libsonnet';

common.small + common.treebanks(['English-EWT@2.16']) + {
  name:: 'English-EWT',
  language:: 'en',
  encoder:: 'intfloat/e5-small-v2',
  epochs:: 10,
  rate:: 5e-4,
  warmup_epochs:: 0.4,
  model+: {
    encoder_layers: 8,
    licence: 'CC BY-SA 4.0',
    additions+: { guidelines: true },
    network+: { segmenter_layers: 5, biaffine_width: 64, tree_width: 256, output_dropout: 0.1, classifier_dropout: 0.1 },
    loss_weights: { tree: 2, tags: 0.7, tokens: 5, sentences: 10 },
  },
  data_loader+: {
    batch_wordpieces: 8000,
    passes: 10,
    passage_share: 0.3,
    token_masking: 0.05,
    added: common.variable('ADDED'),
    added_share: 3,
    made_up: 0.03,
  },
}
