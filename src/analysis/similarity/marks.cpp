#include "analysis/similarity/marks.h"

#include <algorithm>

#include "analysis/keys/cull_keys.h"
#include "analysis/similarity/fingerprint.h"
#include "analysis/similarity/sketch.h"
#include "analysis/similarity/ssdeep.h"
#include "analysis/words/terms.h"
#include "model/document.h"
#include "model/schema.h"

namespace windrow::analysis {

CullMarks mark_row(const Row& row, const Schema& schema) {
    const CullRules& rules = schema.cull;
    CullMarks marks{.likeness{.fingerprint = take_fingerprint(row, rules)}};
    if (rules.near_duplicates) {
        marks.likeness.sketch = make_sketch(row.document, folding_of(schema));
        if (DocumentReader(row.document).header().part == 0) marks.keys = band_keys(marks.likeness.sketch);
    }
    if (rules.entities) {
        for_each_entity_in_document(row.document, schema, [&](const Entity& entity) {
            marks.keys.push_back(make_key(entity.kind, entity.key));
        });
        std::ranges::sort(marks.keys);
        marks.keys.erase(std::unique(marks.keys.begin(), marks.keys.end()), marks.keys.end());
    }
    if (const std::string hash = row.is_text_chunk ? "" : ssdeep_of(row.item); !hash.empty())
        std::ranges::move(ssdeep_keys(hash), std::back_inserter(marks.keys));
    return marks;
}

}  // namespace windrow::analysis
