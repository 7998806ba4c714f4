windrow_format_module(tables sqlite3 zlib)
