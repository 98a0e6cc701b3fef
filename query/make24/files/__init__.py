"""The one reader of users' files, and the one safe writer.

`source` opens a file and decodes it, `formats` tells what it holds, and `delimited`, `workbooks`,
`records` and `parquet` cut that into rows. `grids` finds a header. `puzzles` gives the rows as
puzzles, from the cells that `columns` and `answers` choose. `tables` gives them whole, for SQL.

`collected` reads answers in the shapes that teachers get: `forms` by their `headings`, and `lists`
for one hand by their `lines`. Each is an `answer_table`.
"""
