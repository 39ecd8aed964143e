title: "Cross-document event coreference"
description: >
  Trains, scores and packages the bundled English model from ECB+ and the Gun Violence Corpus.
  `docs/training.md` explains each step.

vars:
  # Holds the folders ecbplus and gvc.
  data: "assets"
  # Set to --no-check for data whose mention counts are not the published ones.
  check: "--check"
  # A spaCy pipeline with a parser and NER. It teaches, and is not part of the result.
  parser: "en_core_web_trf"
  gpu_id: -1
  seed: 0
  version: "0.1.0"
  ecbplus: "https://raw.githubusercontent.com/cltl/ecbPlus/3aa071e12fd08fc0705b16bb1841e7a9c5c22420/ECB%2B_LREC2014"
  gvc: "https://raw.githubusercontent.com/cltl/GunViolenceCorpus/9ecca9ef3a7083e36f0445d9ed3e3bc5b2e80393"
  gvc_splits: "https://raw.githubusercontent.com/UKPLab/cdcr-beyond-corpus-tailored/1f60cafbcf5eeb723c46ed68a1b3ee4fc0fcdc26/resources/data/gun_violence"

directories: ["assets", "corpus", "configs", "training", "metrics", "packages"]

assets:
  - dest: "assets/ecbplus/ECB+.zip"
    url: "${vars.ecbplus}/ECB%2B.zip"
  - dest: "assets/ecbplus/ECBplus_coreference_sentences.csv"
    url: "${vars.ecbplus}/ECBplus_coreference_sentences.csv"
  - dest: "assets/gvc/gold.conll"
    url: "${vars.gvc}/gold.conll"
  - dest: "assets/gvc/gvc_doc_to_event.csv"
    url: "${vars.gvc_splits}/gvc_doc_to_event.csv"
  - dest: "assets/gvc/train.csv"
    url: "${vars.gvc_splits}/train.csv"
  - dest: "assets/gvc/dev.csv"
    url: "${vars.gvc_splits}/dev.csv"
  - dest: "assets/gvc/test.csv"
    url: "${vars.gvc_splits}/test.csv"

workflows:
  all: [convert, train-teacher, parse, teach, train-spans, train-roles, join, train, evaluate, package]

commands:
  - name: convert
    help: "Convert both corpora to JSON Lines and check their mention counts"
    script:
      - "python -m spacy_cdcr convert ecbplus '${vars.data}/ecbplus' -o corpus/ecbplus ${vars.check}"
      - "python -m spacy_cdcr convert gvc '${vars.data}/gvc' -o corpus/gvc ${vars.check}"
    deps: ["${vars.data}/ecbplus", "${vars.data}/gvc"]
    outputs: [corpus/ecbplus, corpus/gvc]

  - name: train-teacher
    help: "Train a large span tagger on the sentences that people labelled"
    script:
      - "python -m spacy train configs/teacher.cfg -o training/teacher --paths.train corpus/ecbplus/train.jsonl --paths.dev corpus/ecbplus/dev.jsonl --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}"
    deps: [corpus/ecbplus, configs/teacher.cfg]
    outputs: [training/teacher/model-best]

  - name: parse
    help: "Parse the train and dev texts"
    script:
      - "python -m spacy_cdcr parse corpus/ecbplus/train.jsonl corpus/gvc/train.jsonl corpus/ecbplus/dev.jsonl -o corpus/parses.spacy --parser ${vars.parser}"
    deps: [corpus/ecbplus, corpus/gvc]
    outputs: [corpus/parses.spacy]

  - name: teach
    help: "Label every sentence with the large tagger's spans and the parser's links"
    script:
      - "python -m spacy_cdcr teach corpus/ecbplus/train.jsonl corpus/gvc/train.jsonl -o corpus/taught/train.jsonl --tagger training/teacher/model-best --parses corpus/parses.spacy"
      - "python -m spacy_cdcr teach corpus/ecbplus/dev.jsonl -o corpus/taught/dev.jsonl --tagger training/teacher/model-best --parses corpus/parses.spacy"
    deps: [corpus/parses.spacy, training/teacher/model-best]
    outputs: [corpus/taught]

  - name: train-spans
    help: "Train the span tagger"
    script:
      - "python -m spacy train configs/spans.cfg -o training/spans --paths.train corpus/taught/train.jsonl --paths.dev corpus/ecbplus/dev.jsonl --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}"
    deps: [corpus/taught, configs/spans.cfg]
    outputs: [training/spans/model-best]

  - name: train-roles
    help: "Train the role linker"
    script:
      - "python -m spacy train configs/roles.cfg -o training/roles --paths.train corpus/taught/train.jsonl --paths.dev corpus/taught/dev.jsonl --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}"
    deps: [corpus/taught, configs/roles.cfg]
    outputs: [training/roles/model-best]

  - name: join
    help: "Join the tagger and the linker into a model that annotates"
    script:
      - >-
        python -m spacy_cdcr join training/spans/model-best training/roles/model-best
        -o training/annotator --lang en
        --credit 'ECB+ (Cybulska and Vossen 2014, CC BY 3.0)'
        --credit 'Gun Violence Corpus (Vossen, Ilievski, Postma and Segers 2018, CC BY 4.0)'
    deps: [training/spans/model-best, training/roles/model-best]
    outputs: [training/annotator]

  - name: train
    help: "Train the resolver, which completes the model"
    script:
      - >-
        python -m spacy_cdcr train configs/resolver.cfg -o training/model --model training/annotator
        --train corpus/ecbplus/train.jsonl --train corpus/gvc/train.jsonl
        --dev corpus/ecbplus/dev.jsonl --dev corpus/gvc/dev.jsonl
        --cache corpus/annotated --set training.seed=${vars.seed}
    deps: [corpus/ecbplus, corpus/gvc, training/annotator, configs/resolver.cfg]
    outputs: [training/model]

  - name: evaluate
    help: "Score the model on both test splits"
    script:
      - "python -m spacy_cdcr evaluate corpus/ecbplus/test.jsonl corpus/gvc/test.jsonl --model training/model --cache corpus/annotated -o metrics/model"
    deps: [corpus/ecbplus, corpus/gvc, training/model]
    outputs: [metrics/model]

  - name: package
    help: "Build a wheel that holds the whole model, encoder included"
    script:
      - "python -m spacy assemble configs/pipeline.cfg training/pipeline --components.cdcr.model training/model"
      - "python -m spacy package training/pipeline packages --name cdcr_news --version ${vars.version} --build wheel --force"
    deps: [training/model, configs/pipeline.cfg]
    outputs: ["packages/en_cdcr_news-${vars.version}"]
