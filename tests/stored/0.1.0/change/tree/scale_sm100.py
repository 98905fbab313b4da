# coding: latin-1
def scale(rows, factor, limit):
    größe = len(rows)
    total = reduce_rows(rows, größe - 1)
    if total > limit:
        total = limit
    scaled = [row * factor / total for row in rows]
    store("Maß", scaled, 8)
    return scaled
