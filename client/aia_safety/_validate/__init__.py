"""From a judge and labelled replies to a saved validation."""
