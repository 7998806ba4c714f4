windrow_format_module(ocr tesseract lept libcrypto libtiff-4 libwebpdemux stb)

# Elsewhere Tesseract runs its network itself.
if(TARGET windrow-ocr AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64"
   AND ocr_libraries_tesseract_VERSION VERSION_GREATER_EQUAL 5.3.0
   AND ocr_libraries_tesseract_VERSION VERSION_LESS_EQUAL 5.5.0)
    set(folder "${CMAKE_CURRENT_LIST_DIR}/network")
    file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
    add_library(ocr-network OBJECT ${sources})
    target_link_libraries(ocr-network PRIVATE PkgConfig::ocr_libraries)
    set_target_properties(ocr-network PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
    # A fused multiply and add would round differently from Tesseract.
    target_compile_options(ocr-network PRIVATE -ffp-contract=off)
    set_source_files_properties("${folder}/avx2.cpp" PROPERTIES COMPILE_OPTIONS -mavx2)
    set_source_files_properties("${folder}/avx512.cpp" PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx512vnni")
    target_sources(windrow-ocr PRIVATE $<TARGET_OBJECTS:ocr-network>)
endif()
