windrow_family(disks libcrypto libewf libzstd zlib)
