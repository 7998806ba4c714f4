windrow_format_module(chm)
windrow_link_without_pkg_config(chm chm chm_lib.h)
