"""The one reader of users' files, and the one safe writer.

`source` opens a file and decodes it, `formats` tells what it holds, and `delimited`, `workbooks`,
`records` and `parquet` cut that into rows. `columns` and `answers` choose among their cells.
`puzzles` gives the rows as puzzles, and `tables` gives them as they are, for SQL.
"""
