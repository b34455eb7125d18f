"""One module for each host. Its `reply(event)` gives the answer to an event, or None to change nothing."""
