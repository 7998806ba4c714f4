windrow_family(ocr tesseract lept libcrypto)
