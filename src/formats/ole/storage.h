#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/content.h"

struct _GsfInput;
struct _GsfOutput;

namespace windrow::formats {

constexpr std::string_view compound_magic = "\xD0\xCF\x11\xE0";
/// The limit on a stream or object that is held whole.
constexpr uint64_t largest_in_memory = uint64_t{1} << 30;

/// A folder of an OLE compound file, read through libgsf. Names are UTF-8 and match in any case.
/// Whatever is there but cannot be read throws Trouble.
class Storage {
  public:
    using Take = std::function<void(std::string_view bytes)>;

    /// The root. The bytes that `content` views must outlive it and all that is opened from it.
    explicit Storage(const Content& content);

    /// Its streams and storages, sorted.
    std::vector<std::string> names() const;
    bool has(std::string_view name) const;
    /// None if that name is missing or a stream.
    std::optional<Storage> storage(std::string_view name) const;
    /// A whole stream. None if that name is missing or a storage.
    std::optional<std::string> read(std::string_view name) const;
    /// A stream of any size, in pieces, up to any damage. False if that name is missing or a storage.
    bool read(std::string_view name, const Take& take) const;
    /// Appends a stream to `all`, which keeps what came before any damage.
    bool read_into(std::string_view name, std::string& all) const;
    /// Up to `size` bytes from the start of a stream; none if it is missing or damaged.
    std::string head(std::string_view name, size_t size) const;
    /// Sixteen bytes that name the program that wrote it.
    std::string class_id() const;
    /// This storage as a compound file of its own. The same storage always gives the same bytes.
    std::string as_file() const;

    /// Call it last. Throws Trouble (partial) if the file's directory has entries that cannot be reached.
    void throw_if_incomplete() const;

  private:
    struct Source;
    struct Entry {
        std::string name;
        int index;
    };

    Storage(std::shared_ptr<Source> source, std::shared_ptr<_GsfInput> folder);
    void list();
    std::shared_ptr<_GsfInput> open(std::string_view name) const;
    [[noreturn]] void fail(const std::string& reason) const;

    std::shared_ptr<Source> source_;
    std::shared_ptr<_GsfInput> folder_;
    /// By name in lower case.
    std::map<std::string, Entry> entries_;
};

/// Makes a compound file in memory. The same calls always give the same bytes.
class StorageWriter {
  public:
    StorageWriter();

    void add(const std::string& name, std::string_view bytes);
    /// Copies a stream, or a storage with all in it.
    void copy(const Storage& from, const std::string& name);
    /// Until `leave`, all goes into a new storage.
    void enter(const std::string& name);
    void leave();
    void set_class_id(std::string_view class_id);
    std::string finish();

  private:
    std::shared_ptr<_GsfOutput> create(const std::string& name, bool is_storage);

    std::shared_ptr<_GsfOutput> memory_;
    /// The root, and each storage that has been entered.
    std::vector<std::shared_ptr<_GsfOutput>> path_;
};

}  // namespace windrow::formats
