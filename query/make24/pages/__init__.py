"""Pages for people to print and read. Each is one HTML file, with no script and no links out."""
