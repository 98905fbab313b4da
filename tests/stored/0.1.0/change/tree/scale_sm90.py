# coding: latin-1
def scale(rows, factor, limit):
    größe = len(rows)
    total = reduce_rows(rows, größe)
    if total > limit:
        total = limit
    scaled = [row * factor / total for row in rows]
    store("Maß", scaled, 4)
    return scaled
