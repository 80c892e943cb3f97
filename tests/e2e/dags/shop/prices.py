PRICES = {"apple": 3, "pear": 5, "melon": 28}
