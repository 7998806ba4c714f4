#pragma once

#include "formats/sdk/program.h"
#include "formats/sdk/read_item.h"
#include "model/parse_settings.h"
#include "recorder.h"

namespace windrow {

using namespace formats;

/// A folder in which other programs make inputs.
class Workshop {
  public:
    void write(std::string_view name, std::string_view bytes) const {
        File::create(folder_ / name).write_at(0, bytes);
    }
    std::string read(std::string_view name) const { return read_file(folder_ / name); }

    void run(const std::string& script) const {
        Program shell({{"sh", "-ec", "cd \"$0\"; PATH=$PATH:/usr/sbin; " + script, folder_.path()}});
        EXPECT_EQ(shell.wait(), 0) << script << ": " << shell.errors();
    }

    /// As a top-level file, which can find the volumes beside it.
    Recorder parse(std::string_view name, const ParseSettings& settings = no_settings) const {
        start_formats();
        const File file = File::open_to_read(folder_ / name);
        const Content content(file, file.size());
        Recorder recorder;
        recorder.type = refine_type(content, identify(content));
        try {
            parse_as_typed({content, recorder.type, name, {}, {}, {}, {}, {}, &settings, file.path()},
                           recorder);
        } catch (const Trouble& trouble) {
            recorder.outcome = trouble.outcome();
        }
        EXPECT_FALSE(recorder.in_child);
        return recorder;
    }

    /// The last child of a container, which must be a split set whose volumes lie in it.
    Recorder parse_inner_set(std::string_view name) const {
        const ParseSettings settings{.scratch = folder_.path()};
        const std::string bytes = read(name);
        const Content content(bytes);
        Recorder outer;
        read_item({.content = content, .type = identify(content), .settings = &settings}, outer);
        EXPECT_THAT(outer.children.back().name, testing::EndsWith(" (joined)"));
        return windrow::parse(outer.children.back().bytes, {}, {}, settings);
    }

  private:
    TemporaryFolder folder_;
};

}  // namespace windrow
