windrow_family(mime libcrypto)
