#include "pipeline/schedule/task_board.h"

#include <gmock/gmock.h>

namespace windrow {
namespace {

using namespace pipeline;

using testing::ElementsAre;
using testing::IsEmpty;
using Order = Task::Order;

class Board {
  public:
    explicit Board(const std::vector<Tags>& tags)
        : board_(tags, [this](int rank, const Answer& answer) {
              const std::string what = answer.kind == Answer::Kind::end    ? "end"
                                       : answer.kind == Answer::Kind::task ? answer.bytes
                                                                           : "wanted";
              told_.push_back(std::to_string(rank) + ' ' + what + ' ' + std::to_string(answer.number));
          }) {}

    TaskBoard* operator->() { return &board_; }
    std::vector<std::string> told() { return std::exchange(told_, {}); }

  private:
    std::vector<std::string> told_;
    TaskBoard board_;
};

TEST(TaskBoard, GivesUrgentThenExploringThenTheHeaviestWithItsCopiesInARow) {
    Board board({{}, {}});
    board->add({{"light", Order::by_weight, 1},
                {"heavy", Order::by_weight, 9, 2},
                {"folder", Order::explores},
                {"spill", Order::urgent}});
    for (int turn = 0; turn < 6; ++turn) board->ask(1);
    EXPECT_THAT(board.told(), ElementsAre("1 spill 0", "1 folder 0", "1 heavy 0", "1 heavy 1", "1 light 0"));
    board->ask(0);
    EXPECT_THAT(board.told(), ElementsAre("1 end 0", "0 end 0"));
}

TEST(TaskBoard, KeepsATaskForARankWithAllItsTags) {
    Board board({{}, {"a"}, {"a", "b"}});
    board->add({{.bytes = "both", .needs = {"a", "b"}}});
    board->ask(0);
    board->ask(1);
    EXPECT_THAT(board.told(), IsEmpty());
    board->add({{"any"}, {"any"}, {"any", Order::urgent}});
    board->ask(2);
    EXPECT_THAT(board.told(), ElementsAre("0 any 0", "1 any 0", "2 both 0"));
}

TEST(TaskBoard, HoldsBackNewWorkWhileTaggedRanksAreFarBehind) {
    Board board({{}, {"ocr"}});
    board->add({{"scans", Order::urgent, uint64_t{40} << 30, 1, {"ocr"}}, {"new"}});
    board->ask(0);
    EXPECT_THAT(board.told(), IsEmpty());
    board->ask(1);
    EXPECT_EQ(board.told().back(), "0 new 0");
}

TEST(TaskBoard, AsksEachKindOfDonorWhenItsTimeComes) {
    Board board({{}, {}, {}, {}});
    board->add({{"file", Order::by_weight, 1, 4}});
    board->add_donor(0, Donate::always);
    board->add_donor(1, Donate::if_short);
    board->add_donor(2, Donate::if_idle);
    EXPECT_THAT(board.told(), ElementsAre("0 wanted 4"));
    board->ask(3);
    EXPECT_THAT(board.told(), ElementsAre("3 file 0", "1 wanted 1"));
    for (int turn = 0; turn < 4; ++turn) board->ask(3);
    EXPECT_THAT(board.told(), ElementsAre("3 file 1", "3 file 2", "3 file 3", "2 wanted 1"));
}

}  // namespace
}  // namespace windrow
