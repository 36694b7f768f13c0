"""FizzBuzz from the digit readers' weights, and the proof that it is right."""
