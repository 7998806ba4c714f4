#include "formats/family.h"

#include <array>

#include "formats/mime/mime.h"
#include "identify/encoded_text.h"
#include "identify/file_types.h"

void windrow_list_formats(std::span<const windrow::Format>* formats) {
    using namespace windrow;
    static constexpr auto list = std::to_array<Format>({
        {types::emlx, parse_emlx},
        {types::mht, parse_mht},
        {types::smime, parse_smime, refine_smime},
        {signature_type, parse_smime},
        {uuencoded_type, parse_uuencoded},
        {pgp_type, parse_pgp},
    });
    *formats = list;
}
