"""The averaged perceptron, parameter mixing and the model file."""
