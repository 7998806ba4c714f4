windrow_family(apple libplist-2.0)
