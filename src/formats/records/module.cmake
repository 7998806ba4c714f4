windrow_format_module(records pugixml yaz libbrotlidec zlib icu-uc)
