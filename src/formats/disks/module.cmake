windrow_format_module(disks libcrypto libewf libzstd zlib)
