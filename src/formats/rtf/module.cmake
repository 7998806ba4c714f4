windrow_format_module(rtf)
