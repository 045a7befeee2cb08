status: completed
output: { contains: announcement }
tools:
  read_file: { with: { path: changes.md } }
  write_file: { times: 1 }
  shell: 0
cost: 0.05
