# The scripted model of this example. These replies were written in advance.
replies:
  - turns: [Thank you for your order.]
