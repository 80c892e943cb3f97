"""Pure decisions: state and the time go in, new state and wishes come out. Nothing here does I/O."""
