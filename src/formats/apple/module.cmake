windrow_format_module(apple libplist-2.0)
