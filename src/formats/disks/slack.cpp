#include "formats/disks/slack.h"

namespace windrow::formats {

void SlackList::add(Owner owner) {
    if (owner.cluster_size == 0 || owner.size % owner.cluster_size == 0) return;
    if (!owner.end || !read(owner).empty()) owners_.push_back(std::move(owner));
}

std::string SlackList::read(const Owner& owner) const {
    const uint64_t size = owner.cluster_size - owner.size % owner.cluster_size;
    std::string slack;
    if (owner.end) {
        slack.resize(size);
        disk_.read(*owner.end, slack);
    } else {
        sink_.allow_seconds(owner.size >> 20);
        Program program = start_on(image_, owner.partition, sink_, {"icat", "-s"}, owner.address);
        uint64_t rest = owner.size;
        for (std::string_view bytes; !(bytes = program.read(rest)).empty();) rest -= bytes.size();
        for (std::string_view bytes; !(bytes = program.read(size - slack.size())).empty();) slack += bytes;
    }
    return slack.find_first_not_of('\0') == std::string::npos ? std::string() : slack;
}

uint64_t SlackList::give() const {
    uint64_t children = 0;
    for (const Owner& owner : owners_) {
        const std::string slack = read(owner);
        if (slack.empty()) continue;
        sink_.begin_child({.locator = slack_bit | owner.locator,
                           .name = owner.name + "-slack",
                           .name_is_made_up = true,
                           .values = {{Field::flag, std::string(flags::slack)}}});
        sink_.child_bytes(slack);
        sink_.end_child({});
        ++children;
    }
    return children;
}

}  // namespace windrow::formats
