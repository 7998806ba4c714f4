#include "index/remote/object.h"

#include <fmt/core.h>

#include "index/format/folder.h"
#include "model/status.h"

namespace windrow::index {

extract::s3::Bytes ListedObject::take_any_version(extract::s3::Fetch& fetch) const {
    try {
        return fetch.take();
    } catch (const Trouble& trouble) {
        is_suspect = true;
        throw RequestError(fmt::format("cannot read {}: {}", url, trouble.what()));
    } catch (const Error& error) {
        throw RequestError(error.what());
    }
}

std::string ListedObject::take(extract::s3::Fetch& fetch) const {
    extract::s3::Bytes found = take_any_version(fetch);
    if (found.signature == signature) return std::move(found.bytes);
    is_suspect = true;
    throw RequestError(url + " has changed since the index was opened; try again");
}

}  // namespace windrow::index
