windrow_format_module(bson libbson-1.0)
