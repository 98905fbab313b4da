from sizes import padded


def pool(rows):
    rows = padded(rows)
    return max(rows)
