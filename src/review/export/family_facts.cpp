#include "review/export/family_facts.h"

#include "base/checksum.h"
#include "base/serial.h"
#include "index/read/collection_paths.h"

namespace windrow::review {

FamilyFacts gather_family_facts(const index::Index& index, const search::Copies& copies, RowRef head,
                                bool stands_for_copies) {
    const index::CollectionPaths& paths = index.collection_paths();
    const Item own = index.item(head);
    FamilyFacts facts{.date = family_date_of(own, index.schema()),
                      .folder = paths.folder_of(own),
                      .custodians = copies.custodians(head)};
    for (const RowRef row : stands_for_copies ? copies.copies(head) : std::vector{head})
        facts.locations.push_back(paths.path_of(index.item(row)));
    return facts;
}

uint64_t hash_copies(const FamilyFacts& facts) {
    return hash64(pack(facts.custodians) + pack(facts.locations)) | 1;
}

}  // namespace windrow::review
