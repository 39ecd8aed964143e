"""From annotated Docs to events: mention table, candidates, features, scorer, clusterer."""
