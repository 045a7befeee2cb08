# The scripted model of this example. These replies were written in advance.
replies:
  - agent: support
    turns:
      - calls: [{ tool: find_order, input: { id: "9" } }]
      - calls: [{ tool: refund, input: { order: "9", cents: 900 } }]
      - Sorry about order 9. We have looked into it, and your statement will show any refund.

  - agent: writer
    turns: [Your refund of $9.00 is on its way.]
