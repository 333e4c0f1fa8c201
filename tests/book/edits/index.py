gamma = 0.8
seed = 100
