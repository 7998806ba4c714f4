windrow_format_module(mobi libmobi)
