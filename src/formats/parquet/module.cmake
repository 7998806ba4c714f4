windrow_format_module(parquet libzstd liblz4 libbrotlidec zlib)
windrow_link_without_pkg_config(parquet snappy snappy-c.h)
