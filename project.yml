title: "Cross-document event coreference"
description: >
  Trains, scores and packages the bundled English model from ECB+ and the Gun Violence Corpus.
  `docs/training.md` explains each step.

vars:
  # Holds the folders ecbplus and gvc.
  data: "assets"
  # Set to no-check for data whose mention counts are not the published ones.
  check: "check"
  # A spaCy pipeline with a parser and NER. It teaches, and is not part of the result.
  parser: "en_core_web_trf"
  gpu_id: -1
  # How many texts GPT-2 invents for distilling, and the layers that the result keeps.
  invented: 3840
  layers: "[0,2,3,4]"
  # For Dutch. The folder in `data` that holds MEANTIME as records is named meantime-nl.
  parser_nl: "nl_core_news_md"
  multilingual: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
  # Static vectors and parts of speech for De Langhe et al.'s features on ECB+.
  vectors_en: "en_core_web_lg"
  # The budget of each hyperparameter search.
  seconds: 60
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
  all: [convert, train-teacher, parse, teach, train-first-spans, invent, distil, train-spans, train-roles, join, train, evaluate, package]
  dutch: [convert, train-teacher, parse, teach, dutch-teach, dutch-heads, dutch-train, dutch-evaluate]
  bugert2021: [convert, bugert2021-train, bugert2021-analyse, bugert2021-fcc]
  delanghe2022: [convert, delanghe2022-meantime, delanghe2022-ecbplus]

commands:
  - name: convert
    help: "Convert both corpora to JSON Lines and check their mention counts"
    script:
      - "python -m spacy_cdcr convert ecbplus '${vars.data}/ecbplus' -o corpus/ecbplus --${vars.check}"
      - "python -m spacy_cdcr convert gvc '${vars.data}/gvc' -o corpus/gvc --${vars.check}"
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

  - name: train-first-spans
    help: "Train a span tagger on the encoder as published"
    script:
      - "python -m spacy train configs/spans.cfg -o training/first-spans --paths.train corpus/taught/train.jsonl --paths.dev corpus/ecbplus/dev.jsonl --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}"
    deps: [corpus/taught, configs/spans.cfg]
    outputs: [training/first-spans/model-best]

  - name: invent
    help: "Have GPT-2 write unlabelled news"
    script:
      - "python scripts/invent_news.py corpus/invented.jsonl ${vars.invented} corpus/ecbplus/train.jsonl corpus/gvc/train.jsonl"
    deps: [corpus/ecbplus, corpus/gvc]
    outputs: [corpus/invented.jsonl]

  - name: distil
    help: "Teach the small encoder what a large one knows about actions"
    script:
      - >-
        python -m spacy_cdcr distil configs/distil.cfg
        corpus/invented.jsonl corpus/ecbplus/train.jsonl corpus/gvc/train.jsonl
        -o training/distilled.safetensors --set student.layers=${vars.layers} --set training.seed=${vars.seed}
    deps: [corpus/invented.jsonl, training/first-spans/model-best, configs/distil.cfg]
    outputs: [training/distilled.safetensors]

  - name: train-spans
    help: "Train the span tagger on the distilled encoder"
    script:
      - >-
        python -m spacy train configs/spans.cfg -o training/spans
        --paths.distilled training/distilled.safetensors --components.cdcr_spans.model.encoder.layers ${vars.layers}
        --paths.train corpus/taught/train.jsonl --paths.dev corpus/ecbplus/dev.jsonl
        --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}
    deps: [corpus/taught, training/distilled.safetensors, configs/spans.cfg]
    outputs: [training/spans/model-best]

  - name: train-roles
    help: "Train the role linker on the distilled encoder"
    script:
      - >-
        python -m spacy train configs/roles.cfg -o training/roles
        --paths.distilled training/distilled.safetensors --components.cdcr_roles.model.encoder.layers ${vars.layers}
        --paths.train corpus/taught/train.jsonl --paths.dev corpus/taught/dev.jsonl
        --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}
    deps: [corpus/taught, training/distilled.safetensors, configs/roles.cfg]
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

  - name: dutch-teach
    help: "Label Dutch text with a tagger trained on English and a Dutch parser. No gold label is used"
    script:
      - >-
        python -m spacy train configs/spans.cfg -o training/dutch/transfer
        --components.cdcr_spans.model.encoder.name ${vars.multilingual}
        --components.cdcr_spans.model.encoder.layers [0,4,8,12]
        --paths.train corpus/taught/train.jsonl --paths.dev corpus/ecbplus/dev.jsonl
        --training.max_steps 1200 --training.eval_frequency 1200
        --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}
      - "python -m spacy_cdcr parse '${vars.data}/meantime-nl' -o corpus/parses-nl.spacy --parser ${vars.parser_nl}"
      - "python -m spacy_cdcr teach '${vars.data}/meantime-nl' -o corpus/taught-nl.jsonl --tagger training/dutch/transfer/model-last --parses corpus/parses-nl.spacy --lang nl --verbs"
    deps: [corpus/taught, "${vars.data}/meantime-nl", configs/spans.cfg]
    outputs: [corpus/taught-nl.jsonl]

  - name: dutch-heads
    help: "Train the multilingual tagger and linker on both languages"
    script:
      - >-
        python -m spacy train configs/spans.cfg -o training/dutch/spans
        --components.cdcr_spans.model.encoder.name ${vars.multilingual}
        --components.cdcr_spans.model.encoder.layers [0,4,8,12]
        --nlp.lang nl --paths.train corpus/taught-nl.jsonl --corpora.train.repeat 3
        --paths.transfer corpus/taught/train.jsonl --paths.dev corpus/taught-nl.jsonl
        --training.max_steps 2500 --training.eval_frequency 2500
        --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}
      - >-
        python -m spacy train configs/roles.cfg -o training/dutch/roles
        --components.cdcr_roles.model.encoder.name ${vars.multilingual}
        --components.cdcr_roles.model.encoder.layers [0,4,8,12]
        --nlp.lang nl --paths.train corpus/taught-nl.jsonl --corpora.train.repeat 3
        --paths.transfer corpus/taught/train.jsonl --paths.dev corpus/taught-nl.jsonl
        --training.max_steps 2500 --training.eval_frequency 2500
        --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}
      - >-
        python -m spacy_cdcr join training/dutch/spans/model-last training/dutch/roles/model-last
        -o training/dutch/annotator --lang nl --lang en --lang xx
        --credit 'ECB+ (Cybulska and Vossen 2014, CC BY 3.0)'
        --credit 'Gun Violence Corpus (Vossen, Ilievski, Postma and Segers 2018, CC BY 4.0)'
        --credit 'NewsReader MEANTIME (Minard et al. 2016, CC BY 4.0)'
    deps: [corpus/taught, corpus/taught-nl.jsonl, configs/spans.cfg, configs/roles.cfg]
    outputs: [training/dutch/annotator]

  - name: dutch-train
    help: "Train the multilingual resolver on the English and Dutch corpora"
    script:
      - >-
        python -m spacy_cdcr train configs/multilingual.cfg -o training/dutch/model
        --model training/dutch/annotator --cache corpus/annotated
        --train en:corpus/ecbplus/train.jsonl --train '${vars.data}/meantime-nl'
        --dev en:corpus/ecbplus/dev.jsonl --set training.seed=${vars.seed}
    deps: [corpus/ecbplus, training/dutch/annotator, configs/multilingual.cfg, configs/resolver.cfg]
    outputs: [training/dutch/model]

  - name: dutch-evaluate
    help: "Score that recipe on each Dutch topic left out of training, and score detection"
    script:
      - >-
        python -m spacy_cdcr compare configs/multilingual.cfg -o metrics/dutch
        --model training/dutch/annotator --cache corpus/annotated
        --train en:corpus/ecbplus/train.jsonl --dev en:corpus/ecbplus/dev.jsonl
        --test '${vars.data}/meantime-nl' --leave-topic-out
      - "python -m spacy_cdcr evaluate '${vars.data}/meantime-nl' --model training/dutch/model --cache corpus/annotated -o metrics/dutch"
    deps: [training/dutch/model]
    outputs: [metrics/dutch]

  - name: bugert2021-train
    help: "Select features, tune and train the system of Bugert et al. 2021 on each corpus"
    script:
      - "python -m spacy_cdcr tune configs/bugert2021.cfg -o training/bugert2021-ecbplus.cfg --train corpus/ecbplus/train.jsonl --dev corpus/ecbplus/dev.jsonl --seconds ${vars.seconds} --cache corpus/annotated"
      - "python -m spacy_cdcr train training/bugert2021-ecbplus.cfg -o training/bugert2021-ecbplus --train corpus/ecbplus/train.jsonl --dev corpus/ecbplus/dev.jsonl --cache corpus/annotated"
      - "python -m spacy_cdcr tune configs/bugert2021.cfg -o training/bugert2021-gvc.cfg --train corpus/gvc/train.jsonl --dev corpus/gvc/dev.jsonl --seconds ${vars.seconds} --cache corpus/annotated"
      - "python -m spacy_cdcr train training/bugert2021-gvc.cfg -o training/bugert2021-gvc --train corpus/gvc/train.jsonl --dev corpus/gvc/dev.jsonl --cache corpus/annotated"
    deps: [corpus/ecbplus, corpus/gvc, configs/bugert2021.cfg]
    outputs: [training/bugert2021-ecbplus, training/bugert2021-gvc]

  - name: bugert2021-analyse
    help: "Write that paper's tables and figures"
    script:
      - "python -m spacy_cdcr evaluate corpus/ecbplus/test.jsonl --model training/bugert2021-ecbplus --no-raw-text --cache corpus/annotated -o metrics/bugert2021/ecbplus"
      - >-
        python -m spacy_cdcr evaluate corpus/ecbplus/test.jsonl --model training/bugert2021-ecbplus
        --train corpus/ecbplus/train.jsonl --dev corpus/ecbplus/dev.jsonl
        --analysis statistics,sizes,baselines,seeds,links,errors,preclustering,importance,masking
        --cache corpus/annotated -o metrics/bugert2021/ecbplus
      - "python -m spacy_cdcr evaluate corpus/gvc/test.jsonl --model training/bugert2021-gvc --no-raw-text --cache corpus/annotated -o metrics/bugert2021/gvc"
      - >-
        python -m spacy_cdcr evaluate corpus/gvc/test.jsonl --model training/bugert2021-gvc
        --train corpus/gvc/train.jsonl --dev corpus/gvc/dev.jsonl
        --analysis statistics,sizes,baselines,seeds,links,errors,preclustering,importance,masking
        --cache corpus/annotated -o metrics/bugert2021/gvc
      - >-
        python -m spacy_cdcr evaluate corpus/ecbplus/test.jsonl corpus/gvc/test.jsonl
        --model training/bugert2021-ecbplus --analysis transfer,grid --seeds 1
        --train corpus/ecbplus/train.jsonl --train corpus/gvc/train.jsonl
        --dev corpus/ecbplus/dev.jsonl --dev corpus/gvc/dev.jsonl
        --subset sports=5,7,10,25,29,31 --subset guns=3,8,16,18,22,33
        --cache corpus/annotated -o metrics/bugert2021/joint
    deps: [training/bugert2021-ecbplus, training/bugert2021-gvc]
    outputs: [metrics/bugert2021/ecbplus, metrics/bugert2021/gvc, metrics/bugert2021/joint]

  - name: bugert2021-fcc
    help: "The same on FCC-T, where the data folder has it as fcc"
    script:
      - "python scripts/bugert2021_fcc.py '${vars.data}/fcc' ${vars.seconds}"

  - name: delanghe2022-meantime
    help: "Train and score each system of De Langhe et al. 2022, leaving one Dutch topic out"
    script:
      - >-
        python -m spacy_cdcr compare configs/delanghe2022/mp-xgboost.cfg
        configs/delanghe2022/mr-base.cfg configs/delanghe2022/mr-task.cfg
        configs/delanghe2022/mr-embedding-base.cfg configs/delanghe2022/mr-embedding-task.cfg
        configs/delanghe2022/mp-minilm.cfg
        --lang nl --test '${vars.data}/meantime-nl' --leave-topic-out --seconds 10
        --cache corpus/annotated -o metrics/delanghe2022/meantime
    deps: ["${vars.data}/meantime-nl", configs/delanghe2022]
    outputs: [metrics/delanghe2022/meantime]

  - name: delanghe2022-ecbplus
    help: "The feature-based ones on ECB+, with k-means in place of the paper's given clusters"
    script:
      - >-
        python -m spacy_cdcr compare configs/delanghe2022/mp-xgboost.cfg
        configs/delanghe2022/mr-base.cfg configs/delanghe2022/mr-task.cfg
        configs/delanghe2022/mr-embedding-base.cfg configs/delanghe2022/mr-embedding-task.cfg
        --train corpus/ecbplus/train.jsonl --test corpus/ecbplus/test.jsonl --seconds 30
        --set paths.pipeline=${vars.vectors_en} --set resolver.precluster=k-means
        --cache corpus/annotated -o metrics/delanghe2022/ecbplus
    deps: [corpus/ecbplus, configs/delanghe2022]
    outputs: [metrics/delanghe2022/ecbplus]
