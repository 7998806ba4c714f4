#pragma once

#include "base/bytes.h"
#include "formats/archives/rar_archive.h"

// The fields of RAR's file headers. All these throw DamageError.
namespace windrow::formats {

/// `fields` follow the packed size, whose upper half this adds.
RarMember read_rar4_member(ByteReader fields, uint16_t flags, uint64_t& packed_size);
RarMember read_rar5_member(ByteReader fields, ByteReader extras);
RarLock read_rar5_lock(ByteReader fields, bool has_iv);

}  // namespace windrow::formats
