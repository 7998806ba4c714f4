windrow_format_module(archives libarchive libcrypto zlib)
