"""Every network's weights and formula, written once. Start with `mlp`, `nac` and `nalu`.

Nothing here loads torch. As it stands a network runs on numpy arrays, which is how saved weights
answer and how Inside draws them. `arithnet.nn` makes the same class a torch module, to train it.
"""
