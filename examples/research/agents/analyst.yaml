instructions: You weigh evidence. Say what the findings add up to, and where they disagree.
