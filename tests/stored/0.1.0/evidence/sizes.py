def padded(rows):
    return [*rows, 0]
