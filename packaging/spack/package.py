"""A Spack recipe for Windrow. UNTRIED: Spack has never read it. See docs/install.md."""
# Only Spack has the module that this file imports.
# mypy: ignore-errors

from spack.package import CMakePackage, conflicts, depends_on, license, variant, version

# The parts that are on by default, and the packages that each needs besides those of every build.
PARTS = {
    "s3": ["curl@7.88:"],
    "server": ["libmicrohttpd@0.9.71:"],
    "archives": ["p7zip"],
    "audio": ["taglib"],
    "images": ["libxml2"],
    "msg": ["libgsf"],
    "ocr": ["tesseract@5:", "leptonica", "libtiff", "libwebp+libwebpdemux", "stb"],
    "ole": ["libgsf"],
    "olm": ["libxml2"],
    "packages": ["libgcrypt@1.10:", "libxml2"],
    "parquet": ["brotli", "lz4", "snappy"],
    "pdf": ["mupdf@1.21:", "libxml2"],
    "thumbnails": ["leptonica", "libgsf"],
    "video": ["ffmpeg@5:"],
}
# The parts whose libraries this recipe does not name.
LEFT_OUT = ["apple", "bson", "chm", "disks", "heif", "mobi", "outlook", "pages", "records", "revenge",
            "shortcuts", "sru", "vintage"]


class Windrow(CMakePackage):
    """A batch indexer for large collections of mixed files, under MPI."""

    # It has no address, so build it from a checkout with `spack dev-build`.
    has_code = False

    license("GPL-3.0-or-later")
    version("0.5.0")

    conflicts("%gcc@:11")
    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("pkgconfig", type="build")

    for spec in ["boost@1.74: +program_options", "cctz", "eigen@3.4:", "expat", "file", "fmt@9:", "gmime@3",
                 "hdf5@1.10.7:", "icu4c", "libarchive", "libisal@2.30:", "mpi", "openssl@3:", "protozero",
                 "rapidjson", "simdjson", "sqlite", "tomlplusplus", "uchardet", "xapian-core@1.4:",
                 "xxhash@0.8:",
                 "zlib-api", "zstd"]:
        depends_on(spec)

    for part, specs in PARTS.items():
        variant(part, default=True, description=f"Build the part {part}")
        for spec in specs:
            depends_on(spec, when=f"+{part}")

    def cmake_args(self) -> list[str]:
        return [self.define("WINDROW_QUICK_START", False),
                *(self.define_from_variant(f"WINDROW_WITH_{part.upper()}", part) for part in PARTS),
                *(self.define(f"WINDROW_WITH_{part.upper()}", False) for part in LEFT_OUT)]
