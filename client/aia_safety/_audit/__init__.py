"""From the options of an audit to its output folder."""
