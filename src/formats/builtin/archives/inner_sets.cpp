#include "formats/builtin/archives/inner_sets.h"

#include <map>
#include <set>
#include <utility>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/scratch.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "extract/identify/window.h"
#include "formats/sdk/forwarding_sink.h"
#include "formats/sdk/parse_again.h"
#include "formats/sdk/program_file.h"
#include "formats/sdk/registry.h"
#include "formats/sdk/slicing.h"
#include "model/split_set.h"

// The bytes of split_set_type are its signature, and then for each volume: an entry, its name, and its bytes.
namespace windrow::formats {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view signature = "Windrow split set\0"sv;

struct Entry {
    uint64_t name_size;
    uint64_t size;
};

/// Enough of a volume's name to tell how its set is numbered.
constexpr size_t longest_name = 24;

/// Children by their names.
using Names = std::map<std::string, Child, std::less<>>;

/// A quick test that every volume's name passes. Of programs, only a.part1.exe and its like count.
bool may_name_volume(std::string_view name) {
    const size_t dot = name.rfind('.');
    if (dot == std::string_view::npos || name.size() - dot < 4) return false;
    const std::string extension = to_lower(name.substr(dot + 1));
    if (extension == "exe") return dot > 0 && name[dot - 1] == '1';
    return is_digit(name.back()) || extension == "rar" || extension == "zip" || extension == "vmdk" ||
           (extension.size() == 3 && extension[0] == 'e' && extension != "eml");
}

class NameWatcher : public ForwardingSink {
  public:
    using ForwardingSink::ForwardingSink;

    void declare_children(uint64_t count) override { sink_.declare_children(*(declared = count)); }
    void begin_child(const Child& child) override {
        if (may_name_volume(child.name)) names.try_emplace(child.name, child);
        is_in_child = true;
        sink_.begin_child(child);
    }
    void end_child(const Outcome& outcome) override {
        is_in_child = false;
        sink_.end_child(outcome);
    }

    Names names;
    std::optional<uint64_t> declared;
    bool is_in_child = false;
};

struct Volume {
    const Child* child;
    std::string type = {};
    /// In the file of a VolumeStore.
    Slice place = {0, 0};
    Outcome outcome = {Status::partial, "a volume cannot be unpacked"};
};

/// Keeps the bytes of the volumes that it expects, one after the other in one file in scratch.
class VolumeStore : public ChildSink {
  public:
    /// `volumes` go by their locators.
    VolumeStore(const Input& input, std::map<uint64_t, Volume>& volumes, Sink& real)
        : ChildSink(real), input_(input), volumes_(volumes), file_(*input.settings) {
        // These bytes have not yet counted towards the job's limit on expansion. An outline needs none.
        if (input.scope != Scope::outline) room_ = (uint64_t{1} << 30) + 100 * input.content.size();
    }

    void begin_child(const Child& child) override {
        const auto found = volumes_.find(child.locator);
        current_ = found == volumes_.end() ? nullptr : &found->second;
        if (current_ != nullptr) current_->place = {size_, size_};
        head_.clear();
    }
    void child_bytes(std::string_view bytes) override {
        if (current_ == nullptr) return;
        head_ += bytes.substr(0, Content::chunk_size - head_.size());
        is_full_ |= size_ + bytes.size() > room_;
        if (is_full_) return;
        file_.file().write_at(size_, bytes);
        current_->place.end = size_ += bytes.size();
    }
    void end_child(const Outcome& outcome) override {
        if (current_ == nullptr) return;
        const Content head(head_);
        current_->type = extract::identify(head, {}, {}, input_.settings->schema);
        if (current_->type == extract::types::unknown) current_->type = refine_type(head, current_->type);
        current_->outcome = is_full_ ? Outcome{Status::limit, "its volumes unpack to too much"} : outcome;
    }

    Content content() const {
        check_writes(file_.file());
        return {file_.file(), size_};
    }

  private:
    const Input& input_;
    std::map<uint64_t, Volume>& volumes_;
    ProgramFile file_;
    uint64_t room_ = 0;
    uint64_t size_ = 0;
    bool is_full_ = false;
    Volume* current_ = nullptr;
    std::string head_;
};

using Set = std::vector<const Volume*>;

bool is_cut_in_pieces(const Set& set) {
    return set[0]->child->name.ends_with(".001");
}

/// Scanned pages, mailboxes and whole backups are numbered like volumes too.
bool is_one_container(const Set& set) {
    const std::string_view type = set[0]->type;
    return extract::kind_of_type(type) == Kind::container && type != extract::types::mbox &&
           !(is_cut_in_pieces(set) && set[1]->type == type);
}

void give_set(const Set& set, const Content& store, Sink& sink) {
    const Child& first = *set[0]->child;
    const bool is_one_file = is_cut_in_pieces(set);
    sink.begin_child({.locator = inner_set_bit | first.locator,
                      .name = first.name.substr(0, first.name.size() - (is_one_file ? 4 : 0)) +
                              (is_one_file && first.name.size() > 4 ? "" : " (joined)"),
                      .is_recovered = first.is_recovered,
                      .times = first.times});
    if (!is_one_file) sink.child_bytes(signature);
    const size_t prefix_size = prefix_of_set(first.name).size();
    // What is kept of the prefix holds any ".part" or "-s".
    const size_t cut = prefix_size - std::min<size_t>(prefix_size, 5);
    extract::Window window(store);
    Outcome outcome;
    for (const Volume* volume : set) {
        if (!is_one_file) {
            const std::string_view name = base_name(std::string_view(volume->child->name).substr(cut));
            sink.child_bytes(bytes_of(Entry{name.size(), volume->place.end - volume->place.begin}));
            sink.child_bytes(name);
        }
        window.for_each_chunk(volume->place, [&](std::string_view bytes) { sink.child_bytes(bytes); });
        if (outcome.ok()) outcome = volume->outcome;
    }
    sink.end_child(outcome);
}

/// `own` are the children that this parse has given.
void give_sets(Parse parse, const Input& input, const NameWatcher& own, Sink& sink) {
    const auto starts_wanted_set = [&](const Names::value_type& entry) {
        if (input.scope == Scope::chosen)
            return std::ranges::binary_search(input.chosen, inner_set_bit | entry.second.locator);
        return !prefix_of_set(entry.first).empty() && own.names.contains(entry.first);
    };
    if (input.scope != Scope::chosen && std::ranges::none_of(own.names, starts_wanted_set)) return;
    ChildSink nothing(sink);
    NameWatcher all(nothing);
    if (!wants_outline(input))
        parse_again(parse, input, extract::is_sliceable(input.type) ? Scope::outline : Scope::whole, {}, all);
    const Names& names = wants_outline(input) ? own.names : all.names;

    std::map<uint64_t, Volume> volumes;
    std::map<uint64_t, Set> sets;
    const auto is_child = [&](const std::string& name) { return names.contains(name); };
    for (const auto& entry : names) {
        if (!starts_wanted_set(entry)) continue;
        std::vector<std::string> members = later_volumes(entry.first, is_child);
        if (members.empty()) continue;
        members.insert(members.begin(), entry.first);
        for (const std::string& name : members) {
            const Child& child = names.at(name);
            sets[entry.second.locator].push_back(
                &volumes.emplace(child.locator, Volume{&child}).first->second);
        }
    }
    if (sets.empty()) return;

    std::vector<uint64_t> locators;
    for (const auto& [locator, volume] : volumes) locators.push_back(locator);
    VolumeStore store(input, volumes, sink);
    parse_again(parse, input, Scope::chosen, locators, store);
    std::erase_if(sets, [](const auto& entry) { return !is_one_container(entry.second); });
    if (own.declared && wants_outline(input)) sink.declare_children(*own.declared + sets.size());
    for (const auto& [locator, set] : sets) give_set(set, store.content(), sink);
}

/// Writes each volume to the folder, and returns the path of the first.
std::string unpack_volumes(const Content& content, const TemporaryFolder& folder) {
    constexpr size_t most_volumes = 100'000;
    const Trouble damaged(Status::corrupt, "its list of volumes is damaged");
    extract::Window window(content);
    std::string first;
    std::set<std::string> paths;
    for (uint64_t at = signature.size(); at < content.size();) {
        const std::string_view head = window.first({at}, sizeof(Entry) + longest_name);
        if (head.size() < sizeof(Entry) || paths.size() == most_volumes) throw damaged;
        const auto entry = load<Entry>(head.data());
        const std::string_view name = head.substr(sizeof entry, entry.name_size);
        const std::string path = folder / ("set" + std::string(name));
        if (name.size() != entry.name_size || entry.size > content.size() ||
            name.find_first_of("/\0"sv) != std::string_view::npos || !paths.insert(path).second)
            throw damaged;
        if (first.empty()) first = path;
        at += sizeof entry + name.size();
        File copy = File::create(path);
        uint64_t size = 0;
        window.for_each_chunk({at, at + entry.size}, [&](std::string_view bytes) {
            copy.write_at(std::exchange(size, size + bytes.size()), bytes);
        });
        copy.close();
        at += entry.size;
    }
    if (first.empty()) throw damaged;
    return first;
}

}  // namespace

void parse_with_inner_sets(Parse parse, const Input& input, Sink& sink) {
    if (input.scope == Scope::pages) return parse(input, sink);
    NameWatcher own(sink);
    Input part = input;
    part.chosen = {input.chosen.begin(), std::ranges::lower_bound(input.chosen, inner_set_bit)};
    const bool wants_sets = input.scope != Scope::chosen || part.chosen.size() < input.chosen.size();
    if (!wants_sets) return parse(input, sink);
    try {
        if (input.scope != Scope::chosen || !part.chosen.empty()) parse(part, own);
    } catch (const Trouble& trouble) {
        if (!is_passing(trouble) && !own.is_in_child) give_sets(parse, input, own, sink);
        throw;
    }
    give_sets(parse, input, own, sink);
}

void parse_split_set(const Input& input, Sink& sink) {
    // Such a job promises that no text reaches a named file, and volumes are found by their names.
    if (!input.settings->schema.text)
        throw Trouble(Status::unsupported, "a job that stores no text does not copy volumes to join them");
    const TemporaryFolder folder(input.settings->scratch);
    const std::string path = unpack_volumes(input.content, folder);
    const File file = File::open_to_read(path);
    Input first = input;
    first.content = Content(file, file.size());
    first.source = path;
    first.identity = {};
    const std::string type = refine_type(first.content, extract::identify(first.content));
    if (type == split_set_type) throw Trouble(Status::corrupt, "its first volume is a set itself");
    first.type = type;
    parse_as_typed(first, sink);
}

}  // namespace windrow::formats
