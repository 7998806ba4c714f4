windrow_family(images libxml-2.0 zlib)
