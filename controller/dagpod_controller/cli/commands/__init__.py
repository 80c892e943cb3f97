"""The subcommands. `NAME_command` is the one called NAME, and `main` knows which module has it."""
