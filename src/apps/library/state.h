#pragma once

#include <xapian.h>

#include <mutex>

#include "index/read/index.h"
#include "search/facets.h"
#include "search/request.h"
#include "search/syntax/query.h"

// Some public types have the names of internal ones, such as Item. So a file includes this header after all
// other internal headers, and then writes model::Item or base::Error for the internal type.
#include <windrow/index.h>
#include <windrow/query.h>

namespace windrow::inline v1 {

struct Index::State {
    explicit State(const std::string& folder);

    /// An index::Index caches, so threads take turns. A callback may call the same Index again.
    std::recursive_mutex mutex;
    index::Index index;
    search::FacetTable facets{index};
    Schema schema;
    std::vector<std::string> warnings;
};

Item to_public(const model::Item& item);
/// With the values of side columns, as search::meta_with_columns gives them.
Item read_item(const index::Index& index, RowRef row, const std::vector<std::string>& also = {});
std::string read_text(const index::Index& index, RowRef row);
search::Request make_request(const Query& query);

/// Returns what `work` does, and turns internal exceptions into public ones.
template <class Work>
auto with_public_errors(Work work) {
    try {
        return work();
    } catch (const search::QueryError& error) {
        throw QueryError(error.what(), error.offset(), error.size());
    } catch (const base::UsageError& error) {
        throw UsageError(error.what());
    } catch (const base::DamageError& error) {
        throw DamageError(error.what());
    } catch (const base::Error& error) {
        throw Error(error.what());
    } catch (const Xapian::Error& error) {
        throw Error("cannot read the full-text index: " + error.get_description());
    }
}

}  // namespace windrow::inline v1
