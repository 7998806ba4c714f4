find_package(SQLite3 REQUIRED)
windrow_module(known cull SQLite::SQLite3)
windrow_program(windrow-known known)
