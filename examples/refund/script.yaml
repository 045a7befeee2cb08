# The scripted model of this example.
replies:
  - agent: support
    turns: [Your refund of $9.00 is on its way.]
