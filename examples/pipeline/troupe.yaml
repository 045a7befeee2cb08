# This example needs no model and no settings. The file only marks the folder as a project.
