windrow_family(packages libxml-2.0 libgcrypt>=1.10 zlib)
