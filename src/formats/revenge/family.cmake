windrow_family(revenge librevenge-0.0 librevenge-stream-0.0 libwpd-0.10 libwps-0.4 libvisio-0.1 libmspub-0.1
               libetonyek-0.1 snappy)
if(TARGET windrow-revenge)
    target_sources(windrow-revenge PRIVATE src/formats/packages/prose.cpp src/formats/packages/numbers.cpp)
endif()
