windrow_format_module(packages libxml-2.0 libgcrypt>=1.10 zlib)
