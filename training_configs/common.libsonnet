// What the configurations share. docs/training.md describes the keys and the variables.

// An environment variable, or `default` where it is unset.
local variable(name, default=null) = if std.extVar(name) == '' then default else std.extVar(name);
local number(name, default) = std.parseInt(variable(name, std.toString(default)));

// The sizes of the network's heads. With START_FROM they are that model's, so it keeps its weights.
local sizes(own) = if variable('START_FROM') == null then own else {
  [key]: null
  for key in ['last_wordpiece', 'biaffine_width', 'tree_width', 'tagger_width', 'segmenter_layers', 'segmenter_width']
};

// The paper's Table 3 and section 3.1. A recipe's hidden fields (`::`) are there to be changed.
local paper = {
  name:: error 'a configuration needs a name',
  language:: null,
  encoder:: 'FacebookAI/xlm-roberta-large',
  epochs:: 1000,
  rate:: 4e-5,
  warmup_epochs:: 1,

  type: 'enhanced_ud',
  random_seed: number('SEED', 1),
  numpy_seed: self.random_seed,
  pytorch_seed: self.random_seed,
  dataset_reader: { type: 'enhanced_ud', basic_trees: number('BASIC_TREES', 0) != 0 },
  model: {
    type: 'enhanced_ud',
    name: $.name,
    language: $.language,
    encoder: variable('ENCODER', $.encoder),
    start_from: variable('START_FROM'),
    network: {
      layer_dropout: 0.1,
      hidden_dropout: 0.2,
      attention_dropout: 0.2,
      output_dropout: 0.5,
      classifier_dropout: 0.33,
    } + sizes({ biaffine_width: 1024 }),
    additions: { preset: variable('PRESET', 'default') },
    loss_weights: {},
  },
  data_loader: { type: 'enhanced_ud', batch_size: 32, token_masking: 0.15 },
  trainer: {
    type: 'enhanced_ud',
    num_epochs: number('EPOCHS', $.epochs),
    patience: 20,
    max_hours: 24,
    validation_metric: '+ELAS',
    optimizer: { type: 'fused_adamw', lr: $.rate, betas: [0.9, 0.999], weight_decay: 0.0 },
    learning_rate_scheduler: { type: 'warmup', warmup_epochs: $.warmup_epochs, decay: 'noam' },
    checkpointer: { type: 'atomic', keep_most_recent_by_count: 1 },
    callbacks: [{ type: 'curves' }],
    enable_default_callbacks: false,
    run_confidence_checks: false,
  },
};

// A short schedule with narrow, quickly learning heads. It needs no GPU for a small treebank.
local fast = paper {
  encoder:: 'FacebookAI/xlm-roberta-base',
  epochs:: 16,
  rate:: 1e-4,
  head_rate:: 2e-3,

  model+: {
    network: {
      layer_dropout: 0.1,
      hidden_dropout: 0.1,
      attention_dropout: 0.1,
      output_dropout: 0.2,
      classifier_dropout: 0.2,
    } + sizes({ last_wordpiece: true, biaffine_width: 256 }),
  },
  data_loader: { type: 'enhanced_ud', batch_wordpieces: 500, token_masking: 0.1 },
  trainer+: {
    grad_norm: 5.0,
    optimizer+: { lr: $.head_rate, parameter_groups: [[['\\.encoder\\.'], { lr: $.rate }]] },
    learning_rate_scheduler+: { decay: 'linear' },
  },
};

// The fast recipe on an encoder with a quarter of the weights.
local small = fast {
  encoder:: 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2',
  epochs:: 30,
  rate:: 3e-4,

  model+: { train_embeddings: false, network+: sizes({ biaffine_width: 128, tree_width: 128 }) },
  data_loader+: { batch_wordpieces: 800 },
};

{
  variable:: variable,
  paper:: paper,
  fast:: fast,
  small:: small,

  // Turns a student's recipe into that of its teacher.
  teacher:: {
    encoder:: 'FacebookAI/xlm-roberta-large',
    head_rate:: 1e-3,
    model+: {
      encoder_layers: 20,
      network+: { segmenter_layers: 10, tree_width: 512, tagger_width: 512, output_dropout: 0.2, classifier_dropout: 0.2 },
      additions+: { quick_boundaries: false },
    },
    data_loader+: { token_masking: 0.1, added: null, added_share: null },
  },

  // The recipe that RECIPE names. `paper_changes` apply to the paper's recipe alone.
  recipe(default, paper_changes={})::
    local recipes = { paper: paper + paper_changes, fast: fast, small: small };
    local name = variable('RECIPE', default);
    if name in recipes then recipes[name] else error 'RECIPE is paper, fast or small, not ' + name,

  // Data from UD treebanks, each of which is a style of the model. `Latvian-LVTB/dev` trains on the
  // development split, and so is not validated. `English-EWT@2.16` names a release.
  treebanks(names)::
    local parts = [std.split(name, '/') for name in names];
    local style(each) = std.split(each[0], '@')[0];
    {
      train_data_path: { [style(each)]: 'ud:%s/%s' % (each + ['train'])[:2] for each in parts },
      validation_data_path: { [style(each)]: 'ud:%s/dev' % each for each in parts if std.length(each) == 1 },
    },

  language(code, treebank, paper_changes={})::
    local chosen = variable('TREEBANK', treebank);
    self.recipe('paper', paper_changes) + self.treebanks([chosen]) + {
      name:: std.split(std.split(chosen, '/')[0], '@')[0],
      language:: code,
    },
}
