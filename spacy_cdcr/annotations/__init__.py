"""How events live on a Doc. No other code knows the layout of the span groups' `attrs`."""
