#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "extract/pages/page_renderer.h"
#include "index/read/produced_volumes.h"
#include "review/export/form.h"
#include "review/export/lineages.h"
#include "review/export/request.h"

// What an export will do with each document. Rank 0 decides that, and each pass fills in more.
namespace windrow::review {

enum class Treatment : uint8_t {
    /// The volume has no page images.
    listed,
    drawn,
    // The rest have a slip sheet in a volume with page images.
    native,
    /// An attached archive, whose members are documents of their own.
    container,
    /// An attachment that the screen keeps back. All inside it is left out.
    withheld,
};

/// A native as it lies in the volume. Its digests differ from the item's if it was converted.
struct DeliveredNative {
    /// Empty for none.
    std::string extension;
    uint64_t size = 0;
    Digests digests;

    auto members() { return std::tie(extension, size, digests.md5, digests.sha1, digests.sha256); }
};

struct PlannedDocument {
    RowRef row;
    /// Its place in the volume, from 0.
    uint64_t serial = 0;
    Treatment treatment = Treatment::listed;
    bool wants_native = false;
    /// False if there is no native, or it is unwanted, or it holds a withheld attachment.
    bool may_have_native = false;
    /// Then only its own text is drawn.
    bool holds_withheld = false;
    std::string legend = {};
    /// Why it is withheld.
    std::string basis = {};
    /// "Y" or "N" for a message, if the load file has that field.
    std::string inclusive = {};
    /// Its inline pictures that are no documents of their own.
    std::vector<RowRef> pictures = {};

    /// Its native cannot be opened without a password.
    bool is_locked = false;
    /// It came from a mail store.
    bool is_stored_mail = false;
    DeliveredNative native = {};
    extract::Layout layout = {};
    /// Its first Bates number.
    uint64_t number = 0;
    /// What went wrong with it in this export, in sentences that are for the producing side only.
    std::vector<std::string> problems = {};

    bool is_drawn_from_native(const Item& item) const {
        return treatment == Treatment::drawn && !holds_withheld && item.digests.sha256;
    }
    /// A document without pages of its own has a slip sheet or just a line.
    uint64_t numbers() const { return std::max<uint64_t>(layout.pages, 1); }
    uint64_t last_number() const { return number + numbers() - 1; }

    auto members() {
        return std::tie(row, serial, treatment, wants_native, may_have_native, holds_withheld, legend, basis,
                        inclusive, pictures, is_locked, is_stored_mail, native, layout, number, problems);
    }
};

struct PlannedFamily {
    FamilyRecord record;
    /// Each before those inside it.
    std::vector<PlannedDocument> documents = {};

    auto members() { return std::tie(record, documents); }
};

/// Families in the order of their numbers: all of a volume, or one task's share.
using Plan = std::vector<PlannedFamily>;

/// The families that the selection delivers, without numbers.
Plan make_plan(const index::Index& index, const Selection& selection, Lineages& lineages, const Form& form,
               const ExportRequest& request, bool marks_inclusive);

/// Numbers the documents from `volume.first` on, and lists them in `volume`.
void assign_numbers(const index::Index& index, Plan& plan, index::ProducedVolume& volume);

}  // namespace windrow::review
