windrow_format_module(revenge librevenge-0.0 librevenge-stream-0.0 libwpd-0.10 libwps-0.4 libvisio-0.1 libmspub-0.1
                      libetonyek-0.1 libxml-2.0 snappy)
