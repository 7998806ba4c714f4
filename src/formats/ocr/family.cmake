windrow_family(ocr tesseract lept libcrypto libtiff-4 libwebpdemux stb)
