// One model for 25 languages, from UD 2.16. docs/training.md has all the steps.
//   OLDER       a folder of further data, laid out as `older` below shows
//   ADDED       a folder with a file CODE.conllu, labelled by a teacher, for each of `taught`
//   COMMERCIAL  1 leaves out the treebanks whose licences forbid commercial use
local common = import 'common.libsonnet';
local older_folder = common.variable('OLDER');
local added_folder = common.variable('ADDED');

// A language's first treebank is its default style.
local treebanks = {
  ar: [if older_folder == null then 'Arabic-PADT' else 'Arabic-PUD'],
  bg: ['Bulgarian-BTB'],
  cs: ['Czech-CAC', 'Czech-CLTT', 'Czech-FicTree', 'Czech-PDTC'],
  da: ['Danish-DDT'],
  de: ['German-GSD'],
  en: ['English-EWT'],
  es: ['Spanish-GSD'],
  et: ['Estonian-EDT', 'Estonian-EWT'],
  fi: ['Finnish-TDT', 'Finnish-FTB'],
  fr: ['French-Sequoia', 'French-GSD'],
  hr: ['Croatian-SET'],
  it: ['Italian-ISDT', 'Italian-ParTUT', 'Italian-VIT'],
  lt: ['Lithuanian-ALKSNIS'],
  lv: ['Latvian-LVTB'],
  nb: ['Norwegian-Bokmaal'],
  nl: ['Dutch-Alpino', 'Dutch-LassySmall'],
  pl: ['Polish-PDB'],
  pt: ['Portuguese-Bosque'],
  ro: ['Romanian-RRT'],
  ru: ['Russian-GSD', 'Russian-Taiga'],
  sk: ['Slovak-SNK'],
  sl: ['Slovenian-SSJ'],
  sv: ['Swedish-Talbanken', 'Swedish-LinES'],
  ta: ['Tamil-TTB'],
  uk: ['Ukrainian-IU', 'Ukrainian-ParlaMint'],
};
// Each is a style of its own, since its conventions are those of an earlier release.
local older = {
  et: 'Estonian-EDT', lt: 'Lithuanian-ALKSNIS', lv: 'Latvian-LVTB', nl: 'Dutch-Alpino',
  ru: 'Russian-Taiga', sv: 'Swedish-LinES', uk: 'Ukrainian-ParlaMint',
};
local taught = std.split('ar bg cs et fi fr it lt lv nl pl ru sk sv ta uk', ' ');
local noncommercial = [
  'Arabic-PADT', 'Bulgarian-BTB', 'Czech-FicTree', 'Czech-PDTC', 'Estonian-EDT', 'Estonian-EWT',
  'Italian-ISDT', 'Italian-ParTUT', 'Italian-VIT', 'Polish-PDB', 'Swedish-LinES', 'Tamil-TTB',
  'Ukrainian-IU',
];

local is_commercial = common.variable('COMMERCIAL', '0') != '0';
local allowed(name) = !(is_commercial && std.member(noncommercial, name));
local source(name, split) =
  if name != 'Arabic-PUD' then 'ud:%s@2.16/%s' % [name, split]
  else '%s/%s/*-%s.conllu' % [older_folder, name, { learn: 'train', check: 'dev' }[split]];
local own = { [code]: std.filter(allowed, treebanks[code]) for code in std.objectFields(treebanks) };
local codes = [code for code in std.objectFields(own) if own[code] != []];
local styles =
  [{ code: code, name: name, data: source(name, 'learn') } for code in codes for name in own[code]]
  + [
    { code: code, name: older[code] + '-older', data: '%s/%s/*-train.conllu' % [older_folder, older[code]] }
    for code in std.objectFields(older)
    if older_folder != null && allowed(older[code])
  ];

common.fast {
  name:: 'multilingual',
  language:: { [style.name]: style.code for style in styles },
  epochs:: 5,
  rate:: 2e-4,
  warmup_epochs:: 0.2,
  train_data_path: { [style.name]: style.data for style in styles },
  validation_data_path: { [own[code][0]]: source(own[code][0], 'check') for code in codes },
  model+: {
    default_styles: [own[code][0] for code in codes],
    encoder_layers: 9,
    train_embeddings: false,
    licence: if is_commercial then 'CC BY-SA 4.0' else 'CC BY-NC-SA 4.0',
    network+: { segmenter_layers: 4, biaffine_width: 48, tagger_width: 320 },
    loss_weights: { tree: 2, tags: 1, tokens: 5, sentences: 10 },
  },
  data_loader+: {
    batch_wordpieces: 8000,
    passes: 2,
    passage_share: 0.3,
    balance: 0.5,
    added: if added_folder != null then {
      [own[code][0]]: '%s/%s.conllu' % [added_folder, code] for code in codes if std.member(taught, code)
    },
    added_share: if added_folder != null then 1,
    made_up: 0.015,
  },
}
