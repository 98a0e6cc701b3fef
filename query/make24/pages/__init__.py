"""Pages for people: worksheets, reports and the game. Each is one offline HTML file."""
