#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "index/format/folder.h"
#include "index/tags/whereabouts.h"

// Every change to an index's tags and notes, in one order. No manifest names these files, and no job touches
// them. As with the writer's claim, the state is the name of an empty file, the head: it names the newest
// file of the log, which lists the earlier ones. docs/index-format.md has the details.
namespace windrow::index {

namespace layout {
constexpr std::string_view tags = "tags";
/// An empty file, by which the loss of that whole folder shows.
constexpr std::string_view has_tags = "has-tags";
constexpr std::string_view tag_head_prefix = "head-";
constexpr std::string_view tag_file_suffix = ".log";
}  // namespace layout

/// Puts one tag or note on some items, or takes it off.
struct TagEdit {
    bool is_note = false;
    /// The tag's name, or the note.
    std::string text;
    bool removes = false;
    /// As MarkWriter encodes them.
    std::string marks;
    /// Unless it is `current`, nobody chose these items: they keep a tag that they had in this state, through
    /// a mark that the same change removes.
    TagState inherited = TagState::current;

    void tagged_fields(auto&& field) {
        field(1, is_note);
        field(2, text);
        field(3, removes);
        field(4, marks);
        field(5, inherited);
    }
};

/// How a random sample was drawn. Its items are those that the change tags.
struct SampleRecord {
    /// Equal for the samples of one review.
    std::string question;
    uint64_t seed = 0;
    /// The items that it was drawn from, and the relevant ones that were known besides.
    uint64_t population = 0;
    uint64_t found = 0;

    void tagged_fields(auto&& field) {
        field(1, question);
        field(2, seed);
        field(3, population);
        field(4, found);
    }
};

/// It takes the place of an earlier one with the same title.
struct SavedSearch {
    std::string title;
    /// As in the URL of the server's search page. Empty to delete the search.
    std::string parameters;

    void tagged_fields(auto&& field) {
        field(1, title);
        field(2, parameters);
    }
};

/// What one command did. It is in the log whole or not at all.
struct TagChange {
    /// Random.
    uint64_t id = 0;
    /// In seconds since 1970, by the writer's clock. The order of changes does not depend on it.
    int64_t time = 0;
    /// The account that made it, and the name that was given for the record.
    std::string user;
    std::string name;
    std::vector<TagEdit> edits;
    std::optional<SampleRecord> sample;
    std::optional<SavedSearch> search;

    /// About as it is stored.
    size_t size() const;

    void tagged_fields(auto&& field) {
        field(1, id);
        field(2, time);
        field(3, user);
        field(4, name);
        field(5, edits);
        field(6, sample);
        field(7, search);
    }
};

struct TagFileRecord {
    /// Without the suffix.
    std::string name;
    uint64_t changes = 0;

    bool operator==(const TagFileRecord&) const = default;

    void tagged_fields(auto&& field) {
        field(1, name);
        field(2, changes);
    }
};

struct TagFile {
    /// Oldest first. Only the newest file's list counts.
    std::vector<TagFileRecord> earlier;
    std::vector<TagChange> changes;

    void tagged_fields(auto&& field) {
        field(1, earlier);
        field(2, changes);
    }
};

/// The log as it was at one moment. A copy shares the changes.
class TagLog {
  public:
    /// Reads what has changed since the last call, and returns whether anything has. Throws DamageError.
    bool catch_up(const Folder& index);

    /// Oldest first. A change keeps its address from one catch_up to the next.
    const std::vector<std::shared_ptr<const TagChange>>& changes() const { return changes_; }
    /// Oldest first. None until the first change.
    const std::vector<TagFileRecord>& files() const { return files_; }
    /// Without their prefix, oldest first. There are several only in a folder that was copied over an earlier
    /// copy, and none if the index has never been tagged.
    const std::vector<std::string>& heads() const { return heads_; }

  private:
    /// Returns the name of a file that is missing.
    std::optional<std::string> read(const Folder& index, const std::vector<std::string>& heads);

    std::vector<std::shared_ptr<const TagChange>> changes_;
    std::vector<TagFileRecord> files_;
    std::vector<std::string> heads_;
};

/// From the index's folder.
std::string tag_file_path(std::string_view name);
std::string tag_head_path(std::string_view name);
/// For the newest file of a log that has so many changes. Such names sort by that number.
std::string make_tag_file_name(uint64_t changes, uint64_t random);

}  // namespace windrow::index
