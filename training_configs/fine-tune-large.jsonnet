// XLM-R large on one small TREEBANK. It needs 10 GB of memory.
(import 'fine-tune.jsonnet') {
  encoder:: 'FacebookAI/xlm-roberta-large',
  epochs:: 7,
  rate:: 5e-5,
}
