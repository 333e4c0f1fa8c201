n = 44
rewards = {5: 1, 30: 2}
gamma = 0.9
success = 0.8
