"""From stored outcomes to results, figures and files."""
