#include "analysis/addresses/domain_spellings.h"

#include <unicode/idna.h>

#include <algorithm>
#include <memory>

#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/error.h"

namespace windrow::analysis {

std::vector<std::string> spellings_of_domain(std::string_view domain) {
    std::vector<std::string> spellings = {fold_case(domain)};
    if (std::ranges::all_of(domain, is_ascii) && spellings[0].find("xn--") == std::string::npos)
        return spellings;
    // Mail programs differ on ß and the final sigma.
    for (const uint32_t options : {UIDNA_NONTRANSITIONAL_TO_ASCII | UIDNA_NONTRANSITIONAL_TO_UNICODE, 0}) {
        UErrorCode error = U_ZERO_ERROR;
        const std::unique_ptr<icu::IDNA> idna(icu::IDNA::createUTS46Instance(options, error));
        if (!idna) throw Error("ICU cannot convert domains");
        for (const auto convert : {&icu::IDNA::nameToASCII_UTF8, &icu::IDNA::nameToUnicodeUTF8}) {
            std::string name;
            icu::StringByteSink<std::string> sink(&name);
            icu::IDNAInfo info;
            ((*idna).*convert)(domain, sink, info, error);
            fold_case_in_place(name);
            if (U_SUCCESS(error) && !info.hasErrors() && std::ranges::count(spellings, name) == 0)
                spellings.push_back(name);
        }
    }
    return spellings;
}

}  // namespace windrow::analysis
