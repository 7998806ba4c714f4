# What scripts/build-conda needs, for Linux on x86-64. See docs/install.md.
name: windrow
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Tools. The autotools are for GMime.
  - autoconf
  - automake
  - c-compiler
  - cmake>=3.25
  - cxx-compiler
  - libtool
  - make
  - pkg-config
  - sysroot_linux-64=2.34
  # Libraries of every build
  - eigen
  - expat
  - fmt
  - glib
  - hdf5
  - icu
  - isa-l
  - libarchive
  - libboost-devel
  - libidn2
  - libmagic
  - openmpi
  - openssl
  - rapidjson
  - simdjson
  - sqlite
  - tomlplusplus
  - uchardet
  - xapian-core
  - xxhash
  - zlib
  - zstd
  # S3 and the server
  - libcurl
  - libmicrohttpd
  # Formats
  - brotli
  - ffmpeg
  - libbson
  - libgcrypt
  - libgsf
  - libheif
  - libxml2-devel
  - lz4-c
  - mdbtools
  - mupdf
  - p7zip  # The 7z of the package 7zip does not find its codecs.
  - snappy
  - tesseract
  # pkg-config refuses a library unless it also finds those that the library names.
  - liblzma-devel
