target_link_libraries(store PUBLIC text)
