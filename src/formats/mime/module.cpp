#include "formats/sdk/format_module.h"

#include <array>

#include "extract/identify/encoded_text.h"
#include "extract/identify/file_types.h"
#include "formats/mime/mime.h"
#include "formats/mime/time_stamped.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow;
    using namespace windrow::formats;
    static constexpr auto list = std::to_array<Format>({
        {extract::types::emlx, parse_emlx},
        {extract::types::mht, parse_mht},
        {extract::types::smime, parse_smime, refine_smime},
        {"application/timestamped-data", parse_time_stamped},
        {signature_type, parse_smime},
        {extract::uuencoded_type, parse_text_with_files},
        {extract::binhex_type, parse_text_with_files},
        {extract::yenc_type, parse_text_with_files},
        {extract::pgp_type, parse_pgp},
    });
    *formats = list;
}
