windrow_module(natives cluster extract verify)
target_link_libraries(extract PUBLIC store)
target_link_libraries(job PUBLIC natives)
