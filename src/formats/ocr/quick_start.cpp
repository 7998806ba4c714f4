// Two thirds of Tesseract 5's start go to sorting a table of look-alike letters that only its legacy
// recogniser reads, and no setting skips it. The library calls the loader through the dynamic linker, which
// finds this empty one first. With a release in which the name differs, the start is merely slower.
namespace tesseract {

class UNICHARSET;

class UnicharAmbigs {
  public:
    // NOLINTNEXTLINE(readability-identifier-naming): Tesseract's name.
    [[gnu::visibility("default")]] void LoadUniversal(const UNICHARSET& encoder, UNICHARSET* characters);
};

void UnicharAmbigs::LoadUniversal(const UNICHARSET& /*encoder*/, UNICHARSET* /*characters*/) {}

}  // namespace tesseract
