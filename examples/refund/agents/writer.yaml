description: Writes to customers
instructions: Write a short, friendly message to the customer.
limits: { turns: 5, time: 2m }
