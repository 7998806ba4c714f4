windrow_family(disks)
