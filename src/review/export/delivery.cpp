#include "review/export/delivery.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <map>
#include <utility>

#include "base/stop.h"
#include "extract/charset/charset.h"
#include "extract/digest/sha256.h"
#include "extract/identify/file_types.h"
#include "index/read/collection_paths.h"
#include "index/read/whole_text.h"
#include "model/extension.h"

namespace windrow::review {

FamilyFacts gather_family_facts(const index::Index& index, const search::Copies& copies, RowRef head,
                                bool stands_for_copies) {
    const index::CollectionPaths& paths = index.collection_paths();
    const Item own = index.item(head);
    FamilyFacts facts{.date = family_date_of(own, index.schema()),
                      .folder = paths.folder_of(own),
                      .custodians = copies.custodians(head)};
    for (const RowRef row : stands_for_copies ? copies.copies(head) : std::vector{head})
        facts.locations.push_back(paths.path_of(index.item(row)));
    return facts;
}

std::string control_number(const History& numbering, uint64_t number) {
    return fmt::format("{}{:0{}}", numbering.prefix, number, numbering.digits);
}

Delivery::Delivery(const index::Index& index, const ExportRequest& request, std::string folder, TimeZone zone,
                   const extract::ExtractSettings& extract, History& numbering, LoadFile& load_file)
    : index_(index),
      request_(request),
      folder_(std::move(folder)),
      zone_(std::move(zone)),
      numbering_(numbering),
      first_number_(numbering.next_number),
      load_file_(load_file),
      fetcher_(
          extract,
          [this](const extract::Wanted& wanted, const Content& content) { write_native(wanted, content); },
          [](const extract::Wanted&, const std::string& why) { throw Error(why); }, &index) {}

void Delivery::add_family(std::span<const RowRef> members, FamilyFacts family, std::vector<Item> lineage) {
    family.first_number = control_number(numbering_, numbering_.next_number);
    family.last_number = control_number(numbering_, numbering_.next_number + members.size() - 1);

    const std::vector<RowRef> rows = in_tree_order(index_, members);
    std::map<ItemId, Attachments> attachments;
    for (size_t place = 1; place < rows.size(); ++place) {
        const Item item = index_.item(rows[place]);
        Attachments& of_parent = attachments[item.parent];
        of_parent.numbers.push_back(control_number(numbering_, numbering_.next_number + place));
        of_parent.names.emplace_back(item.name());
    }

    // Of the members in the lineage.
    std::vector<std::string> numbers;
    for (const RowRef row : rows) {
        throw_if_stopped();
        Item item = index_.item(row);
        for (; !numbers.empty() && lineage.back().id != item.parent; numbers.pop_back()) lineage.pop_back();

        const uint64_t number = numbering_.next_number++;
        Document document{
            .row = row, .item = item, .family = family, .number = control_number(numbering_, number)};
        if (!numbers.empty()) document.parent_number = numbers.back();
        if (auto own = attachments.extract(item.id)) document.attachments = std::move(own.mapped());
        // The text of its inline pictures follows its own, so that a review platform finds the same hits.
        std::vector<RowRef>& texts = family.pictures[item.id];
        texts.insert(texts.begin(), row);
        if (request_.with_text) write_text(texts, document.text_path = path_for("TEXT", number, "txt"));
        if (request_.with_natives && item.digests.sha256) document.native_path = native_path(item, number);
        load_file_.add(document);
        in_trouble_ += uint64_t{is_trouble(item.outcome.status)};
        without_bytes_ += uint64_t{!item.digests.sha256};

        numbers.push_back(document.number);
        std::string().swap(item.meta);
        lineage.push_back(item);
        if (!document.native_path.empty()) want_native(lineage, number);
    }
}

/// No name from the evidence becomes a path, beyond a plain extension.
std::string Delivery::path_for(std::string_view kind, uint64_t number, const std::string& extension) const {
    constexpr uint64_t files_in_a_folder = 1000;
    return fmt::format("{}/{:04}/{}.{}", kind, (number - first_number_) / files_in_a_folder + 1,
                       control_number(numbering_, number), extension);
}

std::string Delivery::native_path(const Item& item, uint64_t number) const {
    // A message in a Maildir has no telling name.
    std::string extension = item.type == extract::types::mail ? "eml" : extension_of(item.name());
    if (extension.empty()) extension = item.type == extract::types::text ? "txt" : "bin";
    return path_for("NATIVES", number, extension);
}

File Delivery::create(const std::string& path) {
    const auto [subfolder, is_new] = subfolders_.insert(join_path(folder_, path.substr(0, path.rfind('/'))));
    if (is_new) make_folders(*subfolder);
    return File::create(join_path(folder_, path));
}

void Delivery::write_text(const std::vector<RowRef>& rows, const std::string& path) {
    File file = create(path);
    // Without the mark, a review platform reads the text in whatever charset its operator chose.
    std::string text(extract::utf8_mark);
    uint64_t size = 0;
    const auto flush = [&] {
        file.write_at(std::exchange(size, size + text.size()), text);
        text.clear();
    };
    for (const RowRef row : rows) {
        bool needs_break = row != rows.front();
        index::for_each_text_piece(
            index_, row,
            [&](std::string_view piece) {
                if (std::exchange(needs_break, false)) text += '\n';
                if ((text += piece).size() > Content::chunk_size) flush();
            },
            zone_);
    }
    flush();
    file.close();
}

void Delivery::write_native(const extract::Wanted& wanted, const Content& content) {
    File file = create(native_path(wanted.item, wanted.tag));
    uint64_t size = 0;
    const auto write = [&](std::string_view chunk) {
        file.write_at(std::exchange(size, size + chunk.size()), chunk);
    };
    // The fetcher has checked the bytes, but a file is read a second time here, and may give others now.
    if (content.file() == nullptr) {
        content.for_each_chunk(write);
    } else if (extract::sha256_of(content, write) != wanted.item.digests.sha256) {
        throw Error(index::location_of(wanted.item) + " changed while it was being copied");
    }
    file.close();
    ++natives_written_;
}

void Delivery::want_native(const std::vector<Item>& lineage, uint64_t number) {
    // Bounds the memory. Only a source with more wanted items is opened again.
    constexpr size_t most_in_a_pass = 500'000;
    // So that objects in a bucket arrive while others are unpacked.
    constexpr size_t most_sources_ahead = 32;
    if (sources_.empty() || sources_.back().first.item.id != lineage[0].id || wanted_ == most_in_a_pass) {
        while (sources_.size() >= most_sources_ahead || wanted_ > most_in_a_pass / 100) fetch_first_source();
        sources_.emplace_back(extract::Wanted{lineage[0]}, 0);
        fetcher_.expect(lineage[0]);
    }
    sources_.back().first.add(lineage, number);
    ++sources_.back().second;
    ++wanted_;
}

void Delivery::fetch_first_source() {
    const auto& [source, count] = sources_.front();
    const uint64_t before = natives_written_;
    fetcher_.fetch(source, true);
    // The load file names each of these natives, so none may be missing, whatever the fetcher met.
    if (natives_written_ - before != count)
        throw Error("cannot fetch every native from " + source.item.source);
    wanted_ -= count;
    sources_.pop_front();
}

void Delivery::finish() {
    while (!sources_.empty()) fetch_first_source();
    sync();
}

/// One syncfs writes everything to a local disk much faster than a sync of each file would. But it does not
/// reach the servers of a FUSE file system such as GlusterFS, so each file is synced after it.
void Delivery::sync() const {
    if (const File open = File::open_to_read(folder_); ::syncfs(open.descriptor()) != 0)
        throw SystemError("write", folder_);
    for (const std::string& subfolder : subfolders_) {
        for (const std::string& name : list_folder(subfolder)) {
            throw_if_stopped();
            File::open(join_path(subfolder, name), O_WRONLY).finish();
        }
        sync_folder(subfolder);
    }
    for (const std::string& kind : list_folder(folder_)) sync_folder(join_path(folder_, kind));
}

}  // namespace windrow::review
