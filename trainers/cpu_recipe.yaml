# Goes on from trained weights in about 50 minutes on one core:
#   stancewatch train --data DIR --from model_repo --recipe trainers/cpu_recipe.yaml --out my-model
teachers: {}
steps: 2400
batch_pieces: 2500
encoder_rate: 0.00009
head_rate: 0.0004
quantised_share: 0.02
synthetic_posts: 20000
train_embeddings: false
absent_share: 0.15
repeats:
  "": 0.12
  en_brands: 1.3
  en_issues: 1.3
  zh_brands: 1.3
  zh_issues: 1.3
  nlpcc_unlabelled: 0.6
  semeval2016: 0.8
  nlpcc: 0.6
  pstance: 0.3
  cstance: 0.25
  vast: 0.3
  lap14: 0.7
  rest14: 0.7
  twitter: 0.3
  reviews_camera: 0.8
  reviews_car: 0.8
  reviews_notebook: 0.8
  reviews_phone: 0.8
  emobank: 0.3
  ewect: 0.04
  tweebank: 0.4
