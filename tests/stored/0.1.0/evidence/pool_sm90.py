from sizes import padded


def pool(rows, window):
    rows = padded(rows)
    rows = rows[:window]
    return max(rows)
