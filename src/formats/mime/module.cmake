windrow_format_module(mime libcrypto)
