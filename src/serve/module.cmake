pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.71)
pkg_check_modules(yaz REQUIRED IMPORTED_TARGET yaz>=5)
windrow_module(serve cli PkgConfig::microhttpd PkgConfig::yaz Threads::Threads)
windrow_program(windrow-serve serve)
