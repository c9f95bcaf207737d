# Rules of your own go here. `langevin-averaging init --upgrade` never replaces this file.
# Any file under results/ or figures/ can be a rule's input: see docs/extending.md.
