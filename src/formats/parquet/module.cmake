windrow_format_module(parquet snappy libzstd liblz4 libbrotlidec zlib)
