find_package(SQLite3 REQUIRED)
windrow_module(known cull identify SQLite::SQLite3)
windrow_program(windrow-known known)
target_link_libraries(cli PUBLIC identify)
