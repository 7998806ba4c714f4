#include "index/format/places.h"

#include <gtest/gtest.h>

#include <random>

#include "base/file.h"

namespace windrow::index {

TEST(Places, MovesNeverMakeTwoPathsCollide) {
    std::mt19937 chance(1);
    const auto random_path = [&](size_t most_names) {
        std::string path = chance() % 4 == 0 ? "s3://bucket" : "";
        for (size_t names = 1 + chance() % most_names; names > 0; --names)
            path += chance() % 2 ? "/a" : "/ab";
        return path;
    };
    for (int round = 0; round < 200; ++round) {
        std::vector<Move> moves;
        for (int step = 0; step < 8; ++step) {
            const Move move{round % 10 == 0 && step == 3 ? "/" : random_path(3), random_path(3)};
            const std::string file = join_path(move.from, "file");
            const std::string recorded = recorded_path(moves, file);
            moves.push_back(move);
            ASSERT_EQ(present_path(moves, recorded), move.to + "/file");
            for (int sample = 0; sample < 20; ++sample) {
                const std::string path = random_path(5) + "/file";
                ASSERT_EQ(present_path(moves, recorded_path(moves, path)), path);
                ASSERT_EQ(recorded_path(moves, present_path(moves, path)), path);
            }
        }
    }
}

}  // namespace windrow::index
