#include "analysis/entities/entities.h"

#include <optional>

#include "analysis/entities/entity_readers.h"
#include "base/ascii.h"
#include "model/document.h"

namespace windrow::analysis {
namespace {

/// Whether the digits at `at` go on from an earlier part of one number, date or code.
bool continues_number(std::string_view text, size_t at) {
    if (at < 2) return false;
    const char mark = text[at - 1];
    return (mark == '.' && is_digit(text[at - 2])) || (mark == '-' && is_alphanumeric(text[at - 2]));
}

std::optional<Entity> read_entity(std::string_view whole, size_t at, size_t word_size) {
    const std::string_view text = whole.substr(at);
    std::optional<Entity> entity;
    const auto found = [&](EntityKind kind, EntityReading reading) {
        if (reading) entity = {kind, text.substr(0, reading.size), std::move(reading.key)};
        return entity.has_value();
    };
    const auto money = [&] {
        const std::optional<Money> sum = read_money(text);
        return found(EntityKind::money,
                     sum && !sum->currency.empty() ? EntityReading{sum->size, sum->key()} : EntityReading());
    };
    const auto phone = [&] { return found(EntityKind::phone, read_phone(whole.substr(0, at), text)); };
    const auto ip = [&] { return found(EntityKind::ip, read_ip(text)); };

    if (is_digit(text[0])) {
        if (at >= 2 && whole[at - 1] == '.' && is_digit(whole[at - 2])) return entity;
        if (ip() || money() || continues_number(whole, at)) return entity;
        if (!found(EntityKind::card, read_card(text))) phone();
    } else if (is_letter(text[0])) {
        // Most words are done with here.
        const char after = word_size < text.size() ? text[word_size] : ' ';
        if (word_size <= 5 && (after == ':' || after == '.') &&
            (found(EntityKind::url, read_url(text)) || ip()))
            return entity;
        if (word_size >= 4 && is_digit(text[3]) && found(EntityKind::iban, read_iban(text))) return entity;
        if (text[0] <= 'Z' && (after == '$' || (word_size >= 3 && text[1] <= 'Z' && text[2] <= 'Z'))) money();
    } else if (text[0] == '+' || text[0] == '(') {
        if (at == 0 || !is_digit(whole[at - 1])) phone();
    } else if (text.starts_with("::")) {
        if (at == 0 || !is_alphanumeric(whole[at - 1])) ip();
    } else if (text[0] == '$' || text[0] == '\xC2' || text[0] == '\xE2') {
        money();
    }
    return entity;
}

}  // namespace

void for_each_entity(std::string_view text, const TakeEntity& take) {
    for (size_t at = 0; at < text.size();) {
        size_t end = at;
        while (end < text.size() && is_alphanumeric(text[end])) ++end;
        const std::optional<Entity> entity = text[at] == ' ' ? std::nullopt : read_entity(text, at, end - at);
        if (!entity) {
            at = std::max(end, at + 1);
            continue;
        }
        take(*entity);
        const size_t slashes = entity->kind == EntityKind::url ? entity->text.find("//") : std::string::npos;
        if (slashes != std::string::npos) {
            const std::string_view host = entity->text.substr(slashes + 2);
            if (const EntityReading ip = read_ip(host))
                take({EntityKind::ip, host.substr(0, ip.size), ip.key});
        }
        at += entity->text.size();
    }
}

void for_each_entity_in_document(std::string_view document, const Schema& schema, const TakeEntity& take) {
    DocumentReader reader(document);
    for (Span span; reader.next(span);) {
        const FieldInfo field = schema.info(span.field);
        if (takes_lines(field) && field.indexing == Indexing::words) for_each_entity(span.text, take);
    }
}

}  // namespace windrow::analysis
