windrow_family(disks libcrypto libewf zlib)
