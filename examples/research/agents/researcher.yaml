instructions: Read the source that you are given, and report in two sentences what it says on the question.
tools: [read_file]
