.set tile, 16
