#include "apps/serve/rpn.h"

#include <fmt/core.h>
#include <yaz/diagbib1.h>
#include <yaz/oid_db.h>
#include <yaz/proto.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/ascii.h"

namespace windrow::apps {
namespace {

enum AttributeType : uint8_t { use = 1, relation, position, structure, truncation, completeness };

using Meanings = std::map<Odr_int, std::string_view>;

/// The Bib-1 attributes of one term.
class Attributes {
  public:
    explicit Attributes(const Z_AttributeList& list) {
        for (const Z_AttributeElement* each : std::span(list.attributes, list.num_attributes)) {
            if (each->attributeSet != nullptr && oid_oidcmp(each->attributeSet, yaz_oid_attset_bib_1) != 0)
                throw Bib1Diagnostic(YAZ_BIB1_UNSUPP_ATTRIBUTE_SET, "");
            const Odr_int type = *each->attributeType;
            if (type < use || type > completeness)
                throw Bib1Diagnostic(YAZ_BIB1_UNSUPP_ATTRIBUTE_TYPE, std::to_string(type));
            if (each->which == Z_AttributeValue_numeric) {
                numbers_[type] = *each->value.numeric;
                continue;
            }
            const Z_ComplexAttribute& values = *each->value.complex;
            if (type != use || values.num_list != 1 || values.list[0]->which != Z_StringOrNumeric_string)
                throw Bib1Diagnostic(YAZ_BIB1_UNSUPP_ATTRIBUTE_COMBI, "");
            field_ = values.list[0]->u.string;
            if (!std::ranges::all_of(field_,
                                     [](char c) { return is_alphanumeric(c) || c == '_' || c == '-'; }))
                throw Bib1Diagnostic(YAZ_BIB1_UNSUPP_USE_ATTRIBUTE, field_);
        }
    }

    /// A use attribute that is a name.
    const std::string& field() const { return field_; }

    std::string_view read(AttributeType type, Odr_int usual, const Meanings& meanings, int diagnostic) const {
        const Odr_int number = numbers_.contains(type) ? numbers_.at(type) : usual;
        if (!meanings.contains(number)) throw Bib1Diagnostic(diagnostic, std::to_string(number));
        return meanings.at(number);
    }

  private:
    std::map<Odr_int, Odr_int> numbers_;
    std::string field_;
};

std::string escape_term(const Z_Term& term) {
    if (term.which == Z_Term_numeric) return std::to_string(*term.u.numeric);
    if (term.which != Z_Term_general && term.which != Z_Term_characterString)
        throw Bib1Diagnostic(YAZ_BIB1_TERM_TYPE_UNSUPP, "");
    const std::string_view text = term.which == Z_Term_general
                                      ? std::string_view(term.u.general->buf, term.u.general->len)
                                      : term.u.characterString;
    std::string escaped;
    for (const char c : trim(text)) {
        if (std::string_view(R"(\"*?^)").find(c) != std::string_view::npos) escaped += '\\';
        escaped += c == '\0' ? ' ' : c;
    }
    return escaped;
}

std::string translate_term(const Z_AttributesPlusTerm& operand) {
    const Attributes attributes(*operand.attributes);
    const std::string index = attributes.field().empty()
                                  ? std::string(attributes.read(use, 1016,
                                                                {{1, "dc.creator"},
                                                                 {4, "dc.title"},
                                                                 {21, "dc.subject"},
                                                                 {30, "dc.date"},
                                                                 {31, "dc.date"},
                                                                 {62, "dc.description"},
                                                                 {1003, "dc.creator"},
                                                                 {1010, "dc.description"},
                                                                 {1016, "cql.serverChoice"},
                                                                 {1017, "cql.serverChoice"},
                                                                 {1035, "cql.serverChoice"}},
                                                                YAZ_BIB1_UNSUPP_USE_ATTRIBUTE))
                                  : "windrow." + attributes.field();
    attributes.read(position, 3, {{3, "anywhere"}}, YAZ_BIB1_UNSUPP_POSITION_ATTRIBUTE);
    attributes.read(completeness, 1, {{1, "a part"}}, YAZ_BIB1_UNSUPP_COMPLETENESS_ATTRIBUTE);
    const std::string_view sign =
        attributes.read(relation, 3, {{1, "<"}, {2, "<="}, {3, "="}, {4, ">="}, {5, ">"}, {6, "<>"}},
                        YAZ_BIB1_UNSUPP_RELATION_ATTRIBUTE);
    const std::string_view joint = attributes.read(
        structure, 1, {{1, sign}, {2, sign}, {4, sign}, {5, sign}, {6, sign == "=" ? "all" : sign}},
        YAZ_BIB1_UNSUPP_STRUCTURE_ATTRIBUTE);
    const std::string_view masks =
        attributes.read(truncation, 100, {{1, "{}*"}, {2, "*{}"}, {3, "*{}*"}, {100, "{}"}},
                        YAZ_BIB1_UNSUPP_TRUNCATION_ATTRIBUTE);
    return fmt::format(R"({} {} "{}")", index, joint,
                       fmt::format(fmt::runtime(masks), escape_term(*operand.term)));
}

std::string translate_operator(const Z_Operator& given) {
    if (given.which != Z_Operator_prox)
        return given.which == Z_Operator_and ? "and" : given.which == Z_Operator_or ? "or" : "not";
    const Z_ProximityOperator& near = *given.u.prox;
    if (near.which != Z_ProximityOperator_known || *near.u.known != Z_ProxUnit_word)
        throw Bib1Diagnostic(YAZ_BIB1_UNSUPP_PROX_UNIT_CODE, "");
    const Odr_int type = *near.relationType;
    if ((near.exclusion != nullptr && *near.exclusion != 0) || type < Z_ProximityOperator_Prox_lessThan ||
        type > Z_ProximityOperator_Prox_equal)
        throw Bib1Diagnostic(YAZ_BIB1_UNSUPP_PROX_RELATION, "");
    constexpr std::array signs = {"<", "<=", "="};
    return fmt::format("prox/distance{}{}/{}", signs.at(type - 1), *near.distance,
                       *near.ordered != 0 ? "ordered" : "unordered");
}

std::string translate(const Z_RPNStructure& node, const std::function<std::string(const char*)>& cql_of_set) {
    if (node.which == Z_RPNStructure_complex) {
        const Z_Complex& pair = *node.u.complex;
        return fmt::format("({} {} {})", translate(*pair.s1, cql_of_set), translate_operator(*pair.roperator),
                           translate(*pair.s2, cql_of_set));
    }
    const Z_Operand& operand = *node.u.simple;
    if (operand.which == Z_Operand_APT) return translate_term(*operand.u.attributesPlusTerm);
    if (operand.which == Z_Operand_resultSetId) return '(' + cql_of_set(operand.u.resultSetId) + ')';
    throw Bib1Diagnostic(YAZ_BIB1_UNSUPP_SEARCH, "a result set with attributes");
}

}  // namespace

std::string to_cql(const Z_Query& query, const std::function<std::string(const char*)>& cql_of_set) {
    if (query.which == Z_Query_type_104 && query.u.type_104->which == Z_External_CQL)
        return query.u.type_104->u.cql;
    if (query.which != Z_Query_type_1 && query.which != Z_Query_type_101)
        throw Bib1Diagnostic(YAZ_BIB1_QUERY_TYPE_UNSUPP, "");
    const Z_RPNQuery& rpn = query.which == Z_Query_type_1 ? *query.u.type_1 : *query.u.type_101;
    if (oid_oidcmp(rpn.attributeSetId, yaz_oid_attset_bib_1) != 0)
        throw Bib1Diagnostic(YAZ_BIB1_UNSUPP_ATTRIBUTE_SET, "");
    return translate(*rpn.RPNStructure, cql_of_set);
}

}  // namespace windrow::apps
