#include "formats/sdk/format_module.h"

#include "formats/parquet/parquet.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow::formats;
    static constexpr Format list[] = {{"application/vnd.apache.parquet", parse_parquet}};
    *formats = list;
}
