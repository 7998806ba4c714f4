windrow_family(archives libarchive libcrypto zlib)
