windrow_family(tables sqlite3 zlib)
