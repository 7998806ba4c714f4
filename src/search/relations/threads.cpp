#include "search/relations/threads.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "analysis/words/terms.h"
#include "base/checksum.h"
#include "model/field_table.h"
#include "model/meta.h"
#include "search/relations/copies.h"

// The merge has already sorted the messages by each id that they bear or name, as terms. A thread is found
// by following those, and each id is looked up once.
namespace windrow::search {
namespace {

struct Message {
    RowRef row;
    std::string date;
    ItemId id;
    /// These are folded, as their terms are.
    std::string own_id;
    /// Oldest first.
    std::vector<std::string> ancestors;
};

Message read_message(const index::Index& index, RowRef row) {
    const Item item = index.item(row);
    Message message{.row = row, .id = item.id};
    const Meta meta = parse_meta(item.meta);
    const auto values_of = [&](Field field) {
        const auto found = std::ranges::find(meta, built_in_info(field).name, &MetaField::name);
        return found == meta.end() ? std::span<const std::string>() : std::span(found->values);
    };
    const auto fold = [](const std::string& id) {
        const FieldInfo& field = built_in_info(Field::message_id);
        return analysis::exact_term(field, id).substr(field.prefix.size());
    };
    for (const std::string& date : values_of(Field::date)) message.date = date;
    for (const std::string& id : values_of(Field::message_id)) message.own_id = fold(id);
    for (const std::string& id : values_of(Field::references)) message.ancestors.push_back(fold(id));
    // Old mailers put the sender's address here too, which would join all answers to that person.
    const auto answered = values_of(Field::in_reply_to);
    if (!answered.empty() && (message.ancestors.empty() || answered.size() == 1))
        message.ancestors.push_back(fold(answered.back()));
    std::erase(message.ancestors, message.own_id);
    return message;
}

/// The messages that have an id in any of the three headers.
std::vector<RowRef> find_mentions(const index::Index& index, const std::string& id) {
    std::vector<RowRef> rows;
    for (const Field field : {Field::message_id, Field::in_reply_to, Field::references}) {
        const std::string term = std::string(built_in_info(field).prefix) + id;
        for (const RowRef row : index.rows_with_term(term)) rows.push_back(index.item_at(row));
    }
    return rows;
}

std::vector<Message> gather(const index::Index& index, RowRef start) {
    std::vector<Message> messages{read_message(index, start)};
    std::set<RowRef> joined{start};
    const auto join = [&](Message message) {
        joined.insert(message.row);
        messages.push_back(std::move(message));
    };
    std::set<std::string> followed{""};
    for (size_t next = 0; next < messages.size(); ++next) {
        std::vector<std::string> ids = messages[next].ancestors;
        ids.push_back(messages[next].own_id);
        for (const std::string& id : ids) {
            if (!followed.insert(id).second) continue;
            for (const RowRef row : find_mentions(index, id)) {
                if (joined.contains(row)) continue;
                Message other = read_message(index, row);
                if (other.own_id == id || std::ranges::count(other.ancestors, id) > 0) join(std::move(other));
            }
        }
    }
    // Nothing else joins the copies of a message without ids.
    if (followed.size() == 1) {
        for (const RowRef row : Copies(index).identical(start)) {
            Message copy = read_message(index, row);
            if (row != start && copy.own_id.empty() && copy.ancestors.empty()) join(std::move(copy));
        }
    }
    std::ranges::sort(messages, {}, [](const Message& each) { return std::tie(each.date, each.id); });
    return messages;
}

/// The lowest id that answers no other. It stays the same as later answers are indexed.
std::string find_root(const std::vector<Message>& messages) {
    std::map<std::string_view, bool> answers;
    for (const Message& message : messages) {
        for (const std::string& id : message.ancestors) answers[id] |= id != message.ancestors.front();
        if (!message.own_id.empty()) answers[message.own_id] |= !message.ancestors.empty();
    }
    if (answers.empty()) return std::string(messages.front().id.bytes());
    const auto root = std::ranges::find_if(answers, [](const auto& each) { return !each.second; });
    return std::string(root == answers.end() ? answers.begin()->first : root->first);
}

}  // namespace

std::vector<ThreadMember> Threads::members(RowRef item) const {
    if (index_.item(item).kind != Kind::message) return {};
    const std::vector<Message> messages = gather(index_, item);
    std::unordered_map<std::string_view, size_t> by_id;
    for (size_t number = 0; number < messages.size(); ++number)
        by_id.emplace(messages[number].own_id, number);

    std::vector<std::vector<size_t>> answers(messages.size());
    std::vector<size_t> starts;
    for (size_t number = 0; number < messages.size(); ++number) {
        const std::vector<std::string>& ancestors = messages[number].ancestors;
        const auto parent = std::find_if(ancestors.rbegin(), ancestors.rend(),
                                         [&](const std::string& id) { return by_id.contains(id); });
        (parent == ancestors.rend() ? starts : answers[by_id.at(*parent)]).push_back(number);
    }
    // Messages that answer each other in a circle have no start of their own.
    for (size_t number = 0; number < messages.size(); ++number) starts.push_back(number);

    std::vector<ThreadMember> listed;
    std::vector<bool> is_listed(messages.size());
    for (const size_t start : starts) {
        std::vector<std::pair<size_t, ThreadMember>> waiting{{start, {messages[start].row}}};
        while (!waiting.empty()) {
            const auto [number, member] = waiting.back();
            waiting.pop_back();
            if (is_listed[number]) continue;
            is_listed[number] = true;
            listed.push_back(member);
            for (auto answer = answers[number].rbegin(); answer != answers[number].rend(); ++answer)
                waiting.push_back({*answer, {messages[*answer].row, member.item, member.depth + 1}});
        }
    }
    return listed;
}

Hash<16> Threads::id(RowRef item) const {
    if (const Hash<16>* known = ids_.find(item)) return *known;
    if (index_.item(item).kind != Kind::message) return {};
    const std::vector<Message> messages = gather(index_, item);
    const auto id = load<Hash<16>>(hash128(find_root(messages)).data());
    ids_.make_room(messages.size());
    for (const Message& message : messages) ids_.put(message.row, id);
    return id;
}

}  // namespace windrow::search
