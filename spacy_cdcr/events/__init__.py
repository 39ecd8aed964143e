"""Events as users get them: their mentions, their cards, and the ranked list."""
