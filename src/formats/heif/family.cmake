windrow_family(heif libheif)
