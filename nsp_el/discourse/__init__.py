"""What a whole document says about its mentions: the short names that it uses, and whom it has in view."""
