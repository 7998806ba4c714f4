windrow_format_module(heif libheif)
