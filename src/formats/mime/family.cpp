#include "formats/sdk/family.h"

#include <array>

#include "extract/identify/encoded_text.h"
#include "extract/identify/file_types.h"
#include "formats/mime/mime.h"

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
