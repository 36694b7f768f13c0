"""The seven panes, each a file or a folder."""
