target_link_libraries(query PUBLIC glass)
