#include "index/format2/records.h"

#include <tuple>

#include "index/format/record_file.h"

namespace windrow::index::format2 {
namespace {

/// A struct of format 2, described by the types of its members. Each member became the field of format 3
/// whose number is its position, so these descriptions never change.
template <class... Members>
struct Struct {
    std::tuple<Members...> values;

    void tagged_fields(auto&& field) {
        uint32_t number = 0;
        std::apply([&](auto&... value) { (field(++number, value), ...); }, values);
    }
};

template <class T>
using List = std::vector<T>;
using Number = uint64_t;
using Time = int64_t;
using Text = std::string;
using Sha256 = std::array<unsigned char, 32>;

using Tally = Struct<Number, Number, Number, Number, Number, Number, Number, Number>;
using PhaseStatus = Struct<Text, Number, Tally>;
using RankStatus = Struct<Text, List<Text>, Number, Text, Number, List<Number>>;
using NamedValue = Struct<Text, Text>;
using JobStatus = Struct<Number, Text, Text, Text, Time, Time, List<PhaseStatus>, List<RankStatus>, Number,
                         List<NamedValue>, List<NamedValue>>;

using Unfinished = Struct<List<Text>>;

using StoredFile = Struct<Text, Number, Number>;
using NativeList = Struct<Text, List<Struct<Text, StoredFile>>, List<Number>>;
using NativePlace = Struct<Number, Number, Number>;
using NativeJournal = Struct<Number, List<Struct<Sha256, NativePlace>>, Number>;

using JobOrder = Struct<Text, List<Text>, Text, Text, List<Text>, Text, Number>;
using ServerJob =
    Struct<Text, Number, JobOrder, Number, Time, Time, Time, Number, Text, Text, Text, JobStatus, List<Text>>;

constexpr char version = 2;

template <class T>
std::string convert(std::string_view file) {
    ByteReader in(file);
    in.take(sizeof version);
    T record;
    unpack_from(in, record);
    if (!in.done()) throw DamageError("stored data is damaged: bytes follow the end of a record");
    return encode_record(record);
}

}  // namespace

std::optional<std::string> convert_record_file(FileKind kind, std::string_view bytes) {
    if (!bytes.starts_with(version)) return std::nullopt;
    switch (kind) {
        case FileKind::status: return convert<JobStatus>(bytes);
        case FileKind::unfinished: return convert<Unfinished>(bytes);
        case FileKind::server_job: return convert<ServerJob>(bytes);
        case FileKind::native_list: return convert<NativeList>(without_checksum(bytes));
        case FileKind::native_journal: return convert<NativeJournal>(without_checksum(bytes));
        default: return std::nullopt;
    }
}

}  // namespace windrow::index::format2
