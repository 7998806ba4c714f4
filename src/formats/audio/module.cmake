windrow_format_module(audio taglib)
