"""Everything that makes the model folders which nsp-el ships. README.md has the commands."""
