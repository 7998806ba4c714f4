find_library(cctz_library cctz REQUIRED)
target_link_libraries(base PUBLIC "${cctz_library}")
