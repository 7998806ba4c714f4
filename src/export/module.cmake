windrow_module(export review extract)
target_link_libraries(windrow-worker PRIVATE export)
