windrow_family(records pugixml yaz libbrotlidec zlib icu-uc)
