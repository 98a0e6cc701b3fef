"""The one reader of users' files, and the one safe writer.

Reading goes through `puzzles.PuzzleFile`, a batch of rows at a time:

    read = PuzzleFile(path, target=24, answers=True, keep=["pupil"], carried=True, encoding="gbk")
    for batch in read.batches():    # or `for row in read`
        for row in batch:
            row.number, row.cards, row.target, row.problem
            row.answers             # one for each that the cell holds
            row.kept                # the cells of the columns in `keep`
            row.rules               # those that an export's row carries, or None
    read.notes                      # what was assumed: show it to the user once the rows are read
    read.chosen, read.rivals        # {"answer": "response"}, {"answer": ("answer",)}

The options that say how to read a file are spelled once, as `columns.FileFlags`. A function of the
API takes `**flags: Unpack[PuzzleFlags]`, and `columns.parted` tells them from the rule flags. A
command gets them from `@options.spliced(file_options.FILE_FLAGS, after=...)`. For one record, as a
trainer hands it over, there are `records.puzzle_of` and `cells.carried_rules`.

Writing goes through `writing`. Call `require_free` before long work, and then:

    with whole_files([train, test], force=False) as files:    # all of them appear, or none
        files[0].write(b"...")
    write_text(path, html, force=False)
    with scratch_folder() as folder:                          # for spills
        ...

Both clean up after an error or an interrupt, and sweep away what a killed process left. Users'
text goes into a CSV file through `cells.defused` or `cells.as_text`.
"""
