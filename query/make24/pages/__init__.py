"""Pages for people: worksheets, reports and the game. Each is one HTML file that fetches nothing."""
