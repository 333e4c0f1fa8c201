"""Fast numerical work. Arrays go in and come out, and nothing here imports the rest."""
