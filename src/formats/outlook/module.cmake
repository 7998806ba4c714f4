windrow_format_module(outlook libpff libbfio zlib)
