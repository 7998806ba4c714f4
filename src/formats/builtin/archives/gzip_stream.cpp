#include "formats/builtin/archives/gzip_stream.h"

#include <isa-l/igzip_lib.h>

#include "base/bytes.h"
#include "extract/identify/window.h"

namespace windrow::formats {
namespace {

constexpr size_t input_size = size_t{64} << 10;
/// ISA-L decodes up to this much into a buffer of its own. With room for it, none is lost to damage after it.
constexpr size_t least_room = sizeof(inflate_state::tmp_out_buffer);

/// ISA-L would want a larger buffer for a long one.
std::string name_in_header(const Content& content) {
    constexpr size_t fixed_size = 10;
    constexpr size_t longest_name = 1023;
    constexpr char has_extra = 4;
    constexpr char has_name = 8;
    std::string buffer;
    const std::string_view head = content.read(0, fixed_size + 2, buffer);
    if (head.size() < fixed_size + 2 || (head[3] & has_name) == 0) return {};
    const size_t start =
        fixed_size + ((head[3] & has_extra) != 0 ? 2 + load<uint16_t>(&head[fixed_size]) : 0);
    const std::string_view name =
        content.read(std::min<uint64_t>(start, content.size()), longest_name, buffer);
    return std::string(name.substr(0, name.find('\0')));
}

}  // namespace

struct GzipStream::Inflater {
    inflate_state state;
    isal_gzip_header header;
    bool is_in_header;
};

GzipStream::GzipStream(const Content& content)
    : content_(content),
      output_(3 * least_room, '\0'),
      inflater_(new Inflater),
      name_(name_in_header(content)) {
    isal_inflate_init(&inflater_->state);
    start_member();
}

GzipStream::~GzipStream() = default;

std::string_view GzipStream::read() {
    inflate_state& state = inflater_->state;
    state.next_out = reinterpret_cast<uint8_t*>(output_.data());
    state.avail_out = output_.size();
    while (state.avail_out >= least_room && !ended_ && outcome_.ok()) inflate();
    const size_t size = output_.size() - state.avail_out;
    if (size == 0 && !outcome_.ok()) throw Trouble(outcome_.status, outcome_.reason);
    return {output_.data(), size};
}

void GzipStream::inflate() {
    inflate_state& state = inflater_->state;
    const bool has_input = refill();
    const uint32_t room = state.avail_out;
    const int result =
        inflater_->is_in_header ? isal_read_gzip_header(&state, &inflater_->header) : isal_inflate(&state);
    if (result < 0) {
        outcome_ = {Status::corrupt,
                    result == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong" : "its data is damaged"};
    } else if (inflater_->is_in_header && result == ISAL_DECOMP_OK) {
        inflater_->is_in_header = false;
    } else if (state.block_state == ISAL_BLOCK_FINISH) {
        find_next_member();
    } else if (!has_input && state.avail_out == room) {
        outcome_ = {Status::partial, "it is cut short"};
    }
}

bool GzipStream::skip_to_next_member() {
    offset_ = member_offset_ =
        extract::Window(content_).find({member_offset_ + 1, content_.size()}, "\x1F\x8B\x08");
    inflater_->state.avail_in = 0;
    outcome_ = {};
    start_member();
    ended_ = offset_ >= content_.size();
    return !ended_;
}

void GzipStream::start_member() {
    isal_inflate_reset(&inflater_->state);
    inflater_->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
    inflater_->header = {};
    inflater_->is_in_header = true;
}

/// Whether there is input for the inflater.
bool GzipStream::refill() {
    inflate_state& state = inflater_->state;
    if (state.avail_in > 0) return true;
    const std::string_view bytes = content_.read(offset_, input_size, input_);
    offset_ += bytes.size();
    state.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
    state.avail_in = bytes.size();
    return !bytes.empty();
}

void GzipStream::find_next_member() {
    inflate_state& state = inflater_->state;
    // Tapes and block devices pad with zeros.
    for (; refill() && *state.next_in == 0; --state.avail_in) ++state.next_in;
    std::string buffer;
    const std::string_view magic = state.avail_in >= 2
                                       ? std::string_view(reinterpret_cast<const char*>(state.next_in), 2)
                                       : content_.read(offset_ - state.avail_in, 2, buffer);
    member_offset_ = offset_ - state.avail_in;
    ended_ = magic != "\x1F\x8B";
    has_trailing_bytes_ = ended_ && !magic.empty();
    start_member();
}

}  // namespace windrow::formats
