gap = 6
small_gamma = 0.8
size = (15, 20)
goal = (3, 50)
gamma = 0.95
seed = 100
