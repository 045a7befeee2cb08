# The scripted model of this example. These replies were written in advance, for three messages:
# "What is on my list?", "Add tea." and "Thanks, bye."
replies:
  - agent: reasoner
    turns: [The user wants help with shopping.md. No other file should change.]

  - agent: coder
    turns:
      - calls: [{ tool: read_file, input: { path: shopping.md } }]
      - The list has bread and apples.
      - calls: [{ tool: edit_file, input: { path: shopping.md, old_text: "- apples", new_text: "- apples\n- tea" } }]
      - I added tea.

  # The Router reads each message after the first, and decides whether the conversation is over.
  - agent: router
    when: bye
    turns: [{ json: { next: summary, reason: The user said goodbye. } }]

  - agent: router
    turns: [{ json: { next: coder, reason: The user asks for more. } }]

  - agent: summariser
    turns: [We read the shopping list and added tea to it.]
