"""`make bench`: our speed beside a bare SDK loop and the fastest peer, as ratios in one run."""
