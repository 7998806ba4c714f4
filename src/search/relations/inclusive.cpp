#include "search/relations/inclusive.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "analysis/words/terms.h"
#include "base/checksum.h"
#include "model/field_table.h"
#include "model/meta.h"
#include "search/relations/copies.h"
#include "search/relations/quoted_text.h"
#include "search/relations/threads.h"

namespace windrow::search {
namespace {

std::string first_of(const Meta& meta, Field field) {
    const auto found = std::ranges::find(meta, built_in_info(field).name, &MetaField::name);
    return found == meta.end() ? std::string() : found->values.at(0);
}

bool is_own_message(const Item& item) {
    return item.kind == Kind::message && item.family == item.id;
}

/// One message of a thread, with all its copies.
struct Message {
    std::vector<RowRef> copies = {};
    Hash<16> digest;
    std::string date;
    /// The Message-ID of the nearest message above it that counts.
    std::string answers;
    /// Their digests, sorted.
    std::vector<Hash<16>> attachments = {};
    /// All its text and attachments were read.
    bool is_whole = true;
    bool is_held = false;
    /// Of its first body, once that has been read.
    size_t size = 0;
};

/// Finds the messages of one thread that others hold. Its time is in proportion to the thread's text: each
/// message is compared with the one that it answers, and the rest are found by their first letters.
class ThreadComparison {
  public:
    ThreadComparison(const index::Index& index, const std::vector<ThreadMember>& members,
                     const InclusiveMessages::Test& counts)
        : index_(index), copies_(index) {
        // For each member, the Message-ID that its answers look for.
        std::map<RowRef, std::string> ids;
        std::map<std::pair<std::string, Hash<16>>, size_t> numbers;
        std::vector<std::pair<size_t, const ThreadMember*>> firsts;
        for (const ThreadMember& member : members) {
            const Item item = index.item(member.item);
            const Meta meta = parse_meta(item.meta);
            const std::string& id = ids[member.item] = first_of(meta, Field::message_id);
            if (!is_own_message(item) || !counts(member.item)) continue;
            const Hash<16> digest = copies_.digest(member.item);
            const auto [entry, is_new] =
                numbers.try_emplace({id, digest ? digest : item.id}, messages_.size());
            if (is_new) {
                messages_.push_back({.digest = digest, .date = first_of(meta, Field::date)});
                describe(messages_.back(), member.item, item);
                if (!id.empty()) with_id_[id].push_back(entry->second);
                firsts.emplace_back(entry->second, &member);
            }
            messages_[entry->second].copies.push_back(member.item);
        }
        // A parent comes before its answers, so one that does not count has its own parent's id by then.
        for (const ThreadMember& member : members) {
            std::string& id = ids[member.item];
            if (member.parent && !with_id_.contains(id)) id = ids[*member.parent];
        }
        for (const auto& [number, member] : firsts) {
            if (member->parent) messages_[number].answers = ids[*member->parent];
        }
    }

    std::vector<RowRef> find_held() && {
        if (messages_.size() < 2) return {};
        for (Message& message : messages_) compare_with_answered(message);
        compare_the_rest();
        std::vector<RowRef> held;
        for (const Message& message : messages_) {
            if (message.is_held) held.insert(held.end(), message.copies.begin(), message.copies.end());
        }
        return held;
    }

  private:
    /// After so many comparisons have failed, a message is compared with no more.
    static constexpr size_t most_failures = 16;
    static constexpr size_t telling_size = QuotedText::telling_size;

    /// A message that no answer holds, under the hash of its first letters.
    struct Waiting {
        Message* message;
        uint64_t last_letters;
    };

    void describe(Message& message, RowRef row, const Item& item) const {
        message.is_whole = message.digest && item.outcome.ok() && !index_.is_in_parts(row);
        if (item.children == 0) return;
        for (const RowRef child : index_.children(item)) {
            const Hash<16> digest = copies_.digest(child);
            if (digest) message.attachments.push_back(digest);
            message.is_whole &= bool(digest);
        }
        std::ranges::sort(message.attachments);
    }

    QuotedText read(Message& message) const {
        QuotedText text(index_.document(index_.rows_of(message.copies[0])[0]));
        message.size = text.first_body().size();
        return text;
    }

    static bool has_attached(const Message& holder, const Hash<16>& digest) {
        return std::ranges::binary_search(holder.attachments, digest);
    }

    static bool has_attachments_of(const Message& holder, const Message& other) {
        return std::ranges::all_of(other.attachments,
                                   [&](const Hash<16>& digest) { return has_attached(holder, digest); });
    }

    /// Several messages may have the answered one's id, such as the sender's own copy with its Bcc.
    void compare_with_answered(Message& answer) {
        const auto answered = with_id_.find(answer.answers);
        if (answered == with_id_.end()) return;
        const QuotedText text = read(answer);
        std::vector<size_t>& open = answered->second;
        for (size_t at = open.size(), failures = 0; at-- > 0 && failures < most_failures;) {
            Message& earlier = messages_[open[at]];
            // An answer that is held already may be the only one, in a circle, that holds the other.
            const bool may_be_held = earlier.is_whole && &earlier != &answer && !answer.is_held;
            earlier.is_held =
                may_be_held && (has_attached(answer, earlier.digest) ||
                                (earlier.size <= text.all().size() && has_attachments_of(answer, earlier) &&
                                 text.holds(read(earlier))));
            if (earlier.is_held) {
                open.erase(open.begin() + static_cast<ptrdiff_t>(at));
            } else {
                ++failures;
            }
        }
    }

    /// Whatever a held message holds, its holder has too. So only those that are left need comparing.
    void compare_the_rest() {
        std::vector<Message*> left;
        for (Message& message : messages_) {
            if (!message.is_held && !message.date.empty()) left.push_back(&message);
        }
        if (left.size() < 2) return;
        std::ranges::stable_sort(left, {}, &Message::date);
        for (Message* message : left) {
            const QuotedText text = read(*message);
            find_quotes(*message, text);
            const std::string_view body = text.first_body();
            if (message->is_whole && body.size() >= telling_size)
                waiting_[hash64(body.substr(0, telling_size))].push_back(
                    {message, hash64(body.substr(body.size() - telling_size))});
        }
    }

    void find_quotes(const Message& holder, const QuotedText& text) {
        // Of the messages that start alike, as a program's do, only the latest are tried.
        constexpr size_t most_tried = 256;
        const std::string_view all = text.all();
        size_t failures = 0;
        for (const QuotedText::Line& line : text.lines()) {
            const auto found = waiting_.find(hash64(all.substr(line.begin, telling_size)));
            if (found == waiting_.end()) continue;
            std::vector<Waiting>& alike = found->second;
            for (size_t at = alike.size(), tried = 0; at-- > 0 && tried++ < most_tried;) {
                Message& earlier = *alike[at].message;
                const size_t end = line.begin + earlier.size;
                if (end > all.size() || earlier.date >= holder.date ||
                    hash64(all.substr(end - telling_size, telling_size)) != alike[at].last_letters ||
                    !has_attachments_of(holder, earlier))
                    continue;
                const QuotedText quoted = read(earlier);
                // Two people may write the same words, so these must be shown as a quote.
                earlier.is_held = (line.is_quoted || text.names_sender_before(quoted, line.begin)) &&
                                  text.holds(quoted, line.begin);
                if (earlier.is_held) {
                    alike.erase(alike.begin() + static_cast<ptrdiff_t>(at));
                } else if (++failures == most_failures) {
                    return;
                }
            }
        }
    }

    const index::Index& index_;
    Copies copies_;
    /// Each comes before its answers.
    std::vector<Message> messages_;
    /// By Message-ID, the numbers of those that are not yet known to be held.
    std::map<std::string, std::vector<size_t>> with_id_;
    std::unordered_map<uint64_t, std::vector<Waiting>> waiting_;
};

}  // namespace

std::optional<bool> InclusiveMessages::is_inclusive(RowRef item) const {
    if (index_.family(item) != index_.id(item)) return std::nullopt;
    if (const bool* known = known_.find(item)) return *known;
    if (index_.item(item).kind != Kind::message) return std::nullopt;
    if (!index_.schema().text) return true;
    const std::vector<ThreadMember> members = Threads(index_).members(item);
    const std::vector<RowRef> held = ThreadComparison(index_, members, counts_).find_held();
    known_.make_room(members.size());
    for (const ThreadMember& member : members) known_.put(member.item, true);
    for (const RowRef row : held) known_.put(row, false);
    return std::ranges::count(held, item) == 0;
}

void InclusiveMessages::for_each(bool inclusive, const std::function<void(RowRef)>& take) const {
    // Most messages are in no thread, so only the threads of answers are looked up.
    std::vector<RowRef> messages;
    std::set<RowRef> compared;
    std::set<RowRef> held;
    for (const RowRef row :
         index_.rows_with_term(analysis::exact_term(built_in_info(Field::kind), name_of(Kind::message)))) {
        const RowRef message = index_.item_at(row);
        const Item item = index_.item(message);
        if (!is_own_message(item)) continue;
        messages.push_back(message);
        if (compared.erase(message) > 0) continue;
        const Meta meta = parse_meta(item.meta);
        if (first_of(meta, Field::in_reply_to).empty() && first_of(meta, Field::references).empty()) continue;
        const std::vector<ThreadMember> members = Threads(index_).members(message);
        for (const ThreadMember& member : members) {
            if (member.item > message) compared.insert(member.item);
        }
        for (const RowRef each : ThreadComparison(index_, members, counts_).find_held()) held.insert(each);
    }
    for (const RowRef message : messages) {
        if (held.contains(message) != inclusive) take(message);
    }
}

}  // namespace windrow::search
