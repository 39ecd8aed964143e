"""What people look at: the report, and displays for notebooks."""
