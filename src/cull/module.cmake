windrow_module(cull store text OpenSSL::Crypto)
target_link_libraries(invert PUBLIC cull)
target_link_libraries(query PUBLIC cull)
