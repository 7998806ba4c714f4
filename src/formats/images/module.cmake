windrow_format_module(images libxml-2.0 zlib)
