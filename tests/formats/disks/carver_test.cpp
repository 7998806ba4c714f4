#include "formats/sdk/carver.h"

#include "workshop.h"

namespace windrow {
namespace {

struct Carving : testing::Test, Workshop {
    Carving() {
        write("noise", random_bytes(3000));
        run("zip -q0 a.zip noise");
        zip = read("a.zip");
    }

    Recorder carve_in_windows(Scope scope = Scope::whole, std::span<const uint64_t> chosen = {}) const {
        const auto read = [&](uint64_t offset, std::span<char> buffer) {
            disk.copy(buffer.data(), buffer.size(), offset);
        };
        Recorder found;
        const CarvingSpace space{
            .ranges = ranges, .read = read, .is_disk = true, .window = 16384, .overlap = 8192};
        EXPECT_TRUE(
            carve(space, {.content = Content(disk), .scope = scope, .chosen = chosen}, found).outcome.ok());
        return found;
    }

    std::string zip;
    std::string disk = std::string(65536, '\0');
    std::vector<Slice> ranges = {{0, disk.size()}};
};

TEST_F(Carving, GivesAFileOnceWhereverItLiesAmongTheWindows) {
    for (const size_t offset : {0, 15872, 20480, 49152}) disk.replace(offset, zip.size(), zip);
    EXPECT_THAT(carve_in_windows().listing(),
                testing::ElementsAre("carved/0.zip=" + zip, "carved/15872.zip=" + zip,
                                     "carved/20480.zip=" + zip, "carved/49152.zip=" + zip));
    const std::vector<uint64_t> chosen = {carved_bit | 20480};
    EXPECT_THAT(carve_in_windows(Scope::chosen, chosen).listing(),
                testing::ElementsAre("carved/20480.zip=" + zip));
}

TEST_F(Carving, JoinsAFileThatLiesOnBothSidesOfAllocatedSpace) {
    disk.replace(1024, zip.size() + 4096, zip.substr(0, 1024) + std::string(4096, 'x') + zip.substr(1024));
    ranges = {{512, 2048}, {6144, disk.size()}};
    EXPECT_THAT(carve_in_windows().listing(), testing::ElementsAre("carved/1024.zip=" + zip));
}

}  // namespace
}  // namespace windrow
