#include "extract/walk/thumbnailer.h"

#include "base/error.h"
#include "extract/identify/file_types.h"
#include "model/thumbnail_request.h"

namespace windrow::extract {
namespace {

constexpr size_t most_bytes_of_item = size_t{64} << 20;
constexpr size_t most_recent_bytes = size_t{8} << 20;

/// Keeps whole pages only.
class Collector : public ParserSink {
  public:
    explicit Collector(std::string& pages) : pages_(pages) {}

    void set_type(std::string_view /*type*/) override {}
    void begin_value(Field /*field*/) override {}
    void text(std::string_view /*utf8*/) override {}
    void begin_child(const Child& /*child*/) override { image_.clear(); }

    void child_bytes(std::string_view bytes) override {
        if (pages_.size() + (image_ += bytes).size() > most_bytes_of_item) throw Trouble(Status::limit, {});
    }

    void end_child(const Outcome& /*outcome*/) override {
        const bool is_second = !page_.empty();
        append_counted(page_, image_);
        if (is_second) pages_ += std::exchange(page_, {});
    }

  private:
    std::string& pages_;
    std::string page_;
    std::string image_;
};

bool may_have_picture(const Item& item) {
    if (item.outcome.status == Status::known || item.outcome.status == Status::encrypted) return false;
    const Kind kind = kind_of_type(item.type);
    return kind == Kind::image ||
           (kind == Kind::document && (item.type == "application/pdf" || item.type == "application/msword" ||
                                       item.type.starts_with("application/vnd.")));
}

}  // namespace

std::string_view Thumbnailer::make(const Item& item, const Content& content) {
    if (!settings_.enabled || !item.digests.sha256 || !may_have_picture(item)) return {};
    if (const auto known = recent_.find(item.digests.sha256); known != recent_.end()) return known->second;
    if (recent_size_ > most_recent_bytes) {
        recent_.clear();
        recent_size_ = 0;
    }
    std::string& pages = recent_[item.digests.sha256];
    Collector collector(pages);
    const std::string type = std::string(thumbnails_prefix) + item.type;
    Outcome outcome;
    try {
        const Input input{.content = content,
                          .type = type,
                          .slice = {0, settings_.pages == 0 ? UINT64_MAX : settings_.pages}};
        outcome = parser_.parse(input, collector).outcome;
        if (outcome.status == Status::unsupported)
            throw Error(
                "this build cannot make thumbnails; set thumbnails.enabled=false, or build with "
                "WINDROW_WITH_THUMBNAILS=ON");
    } catch (const Trouble&) {
        // The pages so far are kept.
    }
    if (outcome.status == Status::unreadable) {
        recent_.erase(item.digests.sha256);
        throw Trouble(outcome.status, outcome.reason);
    }
    recent_size_ += pages.size() + sizeof(*recent_.begin());
    return pages;
}

}  // namespace windrow::extract
