windrow_family(disks zlib)
