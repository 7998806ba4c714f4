windrow_module(review query)
target_link_libraries(cli PUBLIC review)
