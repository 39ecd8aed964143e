"""From a pair's features to the probability that its mentions are one event."""
