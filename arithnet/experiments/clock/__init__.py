"""Addition modulo a number: memorising first, and the rule much later."""
