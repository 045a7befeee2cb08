instructions: You know what things cost. Write plainly, and lead with what should be done.
