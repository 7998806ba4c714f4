#include "formats/ole/storage.h"

#include <fmt/core.h>
#include <gsf/gsf.h>

#include <cstring>
#include <utility>

#include "base/ascii.h"
#include "base/utf8.h"
#include "model/status.h"

namespace windrow::formats {

/// What libgsf reads from.
struct StorageBytes {
    Content content;
    std::string buffer = {};
    /// Exceptions must not pass through libgsf, so a failed read waits here.
    Outcome failure = {};
};

namespace {

constexpr size_t class_id_size = 16;
constexpr size_t sector_size = 512;

/// While it lives, libgsf's complaints come here. They are its only sign of having dropped an entry.
class Complaints {
  public:
    Complaints() : before_(g_log_set_default_handler(note, this)) {}
    Complaints(const Complaints&) = delete;
    Complaints& operator=(const Complaints&) = delete;
    ~Complaints() { g_log_set_default_handler(before_, nullptr); }

    bool tell_of_loss() const { return loss_; }

  private:
    static void note(const char* /*domain*/, GLogLevelFlags level, const char* text, void* self) {
        const std::string_view message = text;
        if ((level & G_LOG_LEVEL_CRITICAL) != 0 || message.starts_with("Unknown stream type"))
            static_cast<Complaints*>(self)->loss_ = true;
    }

    GLogFunc before_;
    bool loss_ = false;
};

struct BytesInput {
    GsfInput base;
    StorageBytes* bytes;
};

GsfInput* new_input(StorageBytes& bytes);

StorageBytes& bytes_behind(GsfInput* input) {
    return *reinterpret_cast<BytesInput*>(input)->bytes;
}

const guint8* read_input(GsfInput* input, size_t size, guint8* target) {
    StorageBytes& bytes = bytes_behind(input);
    try {
        const std::string_view got = bytes.content.read(input->cur_offset, size, bytes.buffer);
        if (got.size() < size) return nullptr;
        if (target == nullptr) return reinterpret_cast<const guint8*>(got.data());
        std::memcpy(target, got.data(), size);
        return target;
    } catch (const Trouble& trouble) {
        bytes.failure = trouble.outcome();
        return nullptr;
    }
}

void define_input(void* type, void* /*data*/) {
    auto* input = static_cast<GsfInputClass*>(type);
    input->Dup = [](GsfInput* source, GError**) { return new_input(bytes_behind(source)); };
    input->Read = read_input;
    input->Seek = [](GsfInput*, gsf_off_t, GSeekType) -> gboolean { return FALSE; };
}

GsfInput* new_input(StorageBytes& bytes) {
    // Several modules hold this code, and GObject wants a new name from each.
    static const GType type = g_type_register_static_simple(
        GSF_INPUT_TYPE, fmt::format("WindrowInput{}", static_cast<const void*>(&type)).c_str(),
        sizeof(GsfInputClass), define_input, sizeof(BytesInput), nullptr, GTypeFlags{});
    auto* input = static_cast<BytesInput*>(g_object_new(type, nullptr));
    input->bytes = &bytes;
    gsf_input_set_size(&input->base, static_cast<gsf_off_t>(bytes.content.size()));
    return &input->base;
}

std::shared_ptr<GsfInput> own(GsfInput* input) {
    if (input == nullptr) return nullptr;
    return {input, g_object_unref};
}

void close_output(GsfOutput* output) {
    if (gsf_output_is_closed(output) == FALSE) gsf_output_close(output);
}

std::shared_ptr<GsfOutput> own(GsfOutput* output) {
    return {output, [](GsfOutput* owned) {
                close_output(owned);
                g_object_unref(owned);
            }};
}

bool is_folder(GsfInput* input) {
    return gsf_infile_num_children(GSF_INFILE(input)) >= 0;
}

/// On failure the stream stays where it was.
bool fill(GsfInput* stream, std::string& piece) {
    const Complaints complaints;
    const gsf_off_t start = gsf_input_tell(stream);
    if (gsf_input_read(stream, piece.size(), reinterpret_cast<guint8*>(piece.data())) != nullptr) return true;
    gsf_input_seek(stream, start, G_SEEK_SET);
    return false;
}

void write(GsfOutput* stream, std::string_view bytes) {
    if (static_cast<uint64_t>(gsf_output_size(stream)) + bytes.size() > largest_in_memory ||
        (!bytes.empty() &&
         gsf_output_write(stream, bytes.size(), reinterpret_cast<const guint8*>(bytes.data())) == FALSE))
        throw Trouble(Status::limit, "an embedded object is too large");
}

}  // namespace

struct Storage::Source {
    StorageBytes bytes;
    bool lost_entries = false;
};

Storage::Storage(const Content& content) : source_(std::make_shared<Source>(Source{{content}})) {
    const Complaints complaints;
    folder_ = own(GSF_INPUT(gsf_infile_msole_new(own(new_input(source_->bytes)).get(), nullptr)));
    if (!folder_) fail("its directory is damaged or cut off");
    source_->lost_entries = complaints.tell_of_loss() || !source_->bytes.failure.ok();
    list();
}

Storage::Storage(std::shared_ptr<Source> source, std::shared_ptr<GsfInput> folder)
    : source_(std::move(source)), folder_(std::move(folder)) {
    list();
}

void Storage::list() {
    GsfInfile* folder = GSF_INFILE(folder_.get());
    for (int index = 0, count = gsf_infile_num_children(folder); index < count; ++index) {
        const char* stored = gsf_infile_name_by_index(folder, index);
        const std::string name = escape_stray_bytes(stored == nullptr ? "" : stored);
        if (!entries_.emplace(to_lower(name), Entry{name, index}).second) source_->lost_entries = true;
    }
}

void Storage::fail(const std::string& reason) const {
    const Outcome& failure = source_->bytes.failure;
    throw failure.ok() ? Trouble(Status::corrupt, reason) : Trouble(failure.status, failure.reason);
}

std::shared_ptr<GsfInput> Storage::open(std::string_view name) const {
    const auto entry = entries_.find(to_lower(name));
    if (entry == entries_.end()) return nullptr;
    const Complaints complaints;
    auto child = own(gsf_infile_child_by_index(GSF_INFILE(folder_.get()), entry->second.index));
    if (!child) fail(fmt::format("its stream {} is damaged", printable_line(name)));
    return child;
}

std::vector<std::string> Storage::names() const {
    std::vector<std::string> all;
    all.reserve(entries_.size());
    for (const auto& [key, entry] : entries_) all.push_back(entry.name);
    return all;
}

bool Storage::has(std::string_view name) const {
    return entries_.contains(to_lower(name));
}

std::optional<Storage> Storage::storage(std::string_view name) const {
    auto child = open(name);
    if (!child || !is_folder(child.get())) return std::nullopt;
    return Storage(source_, std::move(child));
}

bool Storage::read(std::string_view name, const Take& take) const {
    const auto stream = open(name);
    if (!stream || is_folder(stream.get())) return false;
    // A buffer of its own, since `take` may read other streams.
    std::string piece;
    size_t step = Content::chunk_size;
    while (const auto left = static_cast<size_t>(gsf_input_remaining(stream.get()))) {
        piece.resize(std::min(left, step));
        if (fill(stream.get(), piece)) {
            take(piece);
        } else if (std::exchange(step, sector_size) == sector_size) {
            // Only now, sector by sector, has all before the damage been given.
            fail(fmt::format("its stream {} is cut short", printable_line(name)));
        }
    }
    return true;
}

bool Storage::read_into(std::string_view name, std::string& all) const {
    return read(name, [&](std::string_view bytes) {
        if (all.size() >= largest_in_memory)
            throw Trouble(Status::limit, fmt::format("its stream {} is over 1 GiB", printable_line(name)));
        all += bytes;
    });
}

std::optional<std::string> Storage::read(std::string_view name) const {
    std::string all;
    if (!read_into(name, all)) return std::nullopt;
    return all;
}

std::string Storage::head(std::string_view name, size_t size) const {
    const auto entry = entries_.find(to_lower(name));
    if (entry == entries_.end()) return {};
    const Complaints complaints;
    const auto stream = own(gsf_infile_child_by_index(GSF_INFILE(folder_.get()), entry->second.index));
    if (!stream || is_folder(stream.get())) return {};
    size = std::min<uint64_t>(size, gsf_input_size(stream.get()));
    const guint8* bytes = gsf_input_read(stream.get(), size, nullptr);
    return bytes == nullptr ? std::string() : std::string(reinterpret_cast<const char*>(bytes), size);
}

std::string Storage::class_id() const {
    std::string id(class_id_size, '\0');
    gsf_infile_msole_get_class_id(GSF_INFILE_MSOLE(folder_.get()), reinterpret_cast<guint8*>(id.data()));
    return id;
}

std::string Storage::as_file() const {
    StorageWriter writer;
    writer.set_class_id(class_id());
    for (const std::string& name : names()) writer.copy(*this, name);
    return writer.finish();
}

void Storage::throw_if_incomplete() const {
    if (source_->lost_entries) throw Trouble(Status::partial, "part of its directory is damaged");
}

StorageWriter::StorageWriter() : memory_(own(gsf_output_memory_new())) {
    path_.push_back(own(GSF_OUTPUT(gsf_outfile_msole_new(memory_.get()))));
}

std::shared_ptr<GsfOutput> StorageWriter::create(const std::string& name, bool is_storage) {
    // Streams that share their sectors could otherwise make a small file fill memory.
    if (static_cast<uint64_t>(gsf_output_size(memory_.get())) > largest_in_memory)
        throw Trouble(Status::limit, "an embedded object is too large");
    return own(
        gsf_outfile_new_child(GSF_OUTFILE(path_.back().get()), name.c_str(), is_storage ? TRUE : FALSE));
}

void StorageWriter::add(const std::string& name, std::string_view bytes) {
    write(create(name, false).get(), bytes);
}

void StorageWriter::copy(const Storage& from, const std::string& name) {
    if (const auto inner = from.storage(name)) {
        enter(name);
        set_class_id(inner->class_id());
        for (const std::string& inner_name : inner->names()) copy(*inner, inner_name);
        leave();
    } else if (from.has(name)) {
        const auto stream = create(name, false);
        from.read(name, [&](std::string_view bytes) { write(stream.get(), bytes); });
    }
}

void StorageWriter::enter(const std::string& name) {
    constexpr size_t deepest = 256;
    if (path_.size() > deepest) throw Trouble(Status::limit, "its storages are nested too deeply");
    path_.push_back(create(name, true));
}

void StorageWriter::leave() {
    path_.pop_back();
}

void StorageWriter::set_class_id(std::string_view class_id) {
    if (class_id.size() != class_id_size) return;
    gsf_outfile_msole_set_class_id(GSF_OUTFILE_MSOLE(path_.back().get()),
                                   reinterpret_cast<const guint8*>(class_id.data()));
}

std::string StorageWriter::finish() {
    close_output(path_.front().get());
    return {reinterpret_cast<const char*>(gsf_output_memory_get_bytes(GSF_OUTPUT_MEMORY(memory_.get()))),
            static_cast<size_t>(gsf_output_size(memory_.get()))};
}

}  // namespace windrow::formats
