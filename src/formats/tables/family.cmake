windrow_family(tables sqlite3)
