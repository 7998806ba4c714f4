#include "formats/pdf/notes.h"

#include "formats/images/xmp.h"
#include "formats/pdf/objects.h"

namespace windrow::formats {
namespace {

void add_entries(const Object& dictionary, std::initializer_list<const char*> keys, Description& notes) {
    for (const char* key : keys) notes.add(Field::body, text_in(entry(dictionary, key)));
}

/// Rich text repeats the plain text, where there is any.
void add_plain_or_rich(const Object& dictionary, const char* plain_key, const char* rich_key,
                       Description& notes) {
    const std::string plain = text_in(entry(dictionary, plain_key));
    notes.add(Field::body, plain);
    if (!plain.empty()) return;
    if (const std::string rich = text_in(entry(dictionary, rich_key)); !rich.empty())
        read_xml_text(rich, notes);
}

void read_field(const Object& field, Description& notes) {
    add_entries(field, {"TU"}, notes);
    const Object value = entry(field, "V");
    if (value.isArray()) {
        for (int at = 0; at < value.arrayGetLength(); ++at)
            notes.add(Field::body, text_in(value.arrayGet(at)));
    } else if (value.isDict()) {
        // A signature.
        add_entries(value, {"Name", "Reason", "Location", "ContactInfo"}, notes);
    } else if (!value.isName("Off")) {
        add_plain_or_rich(field, "V", "RV", notes);
    }
}

/// An XFA form is one XML document, whole or as named packets. Its pages may be a mere notice.
void read_xfa(const Object& form, Description& notes) {
    if (form.isStream()) return read_xml_text(bytes_in(form), notes);
    if (!form.isArray()) return;
    for (int at = 0; at + 1 < form.arrayGetLength(); at += 2) {
        const std::string packet = text_in(form.arrayGet(at));
        if (packet == "template" || packet == "datasets" || packet == "xfdf")
            read_xml_text(bytes_in(form.arrayGet(at + 1)), notes);
    }
}

}  // namespace

void read_metadata(PDFDoc& document, Description& description) {
    const Object info = document.getDocInfo();
    for (int at = 0; info.isDict() && at < info.dictGetLength(); ++at) {
        const std::string_view key = info.dictGetKey(at);
        const Object value = info.dictGetVal(at);
        if (!value.isString()) continue;
        if (key == "CreationDate" || key == "ModDate") {
            description.add_date(text_in(value), key == "CreationDate");
        } else {
            description.add(key == "Title"    ? Field::title
                            : key == "Author" ? Field::author
                                              : Field::body,
                            text_in(value));
        }
    }
    const std::string xmp = bytes_in(entry(document.getXRef()->getCatalog(), "Metadata"));
    if (!xmp.empty()) read_xmp(xmp, description);
}

void read_catalog(PDFDoc& document, Description& notes, Attachments& attachments) {
    XRef& xref = *document.getXRef();
    const Object catalog = xref.getCatalog();
    attachments.add(entry(entry(catalog, "Names"), "EmbeddedFiles"));
    attachments.add(entry(catalog, "AF"));
    walk(entry(entry(catalog, "Collection"), "Folders"), xref, {"Child", "Next"}, [&](const Object& folder) {
        add_entries(folder, {"Name", "Desc"}, notes);
    });
    walk(entry(catalog, "Outlines"), xref, {"First", "Next"},
         [&](const Object& bookmark) { add_entries(bookmark, {"Title"}, notes); });
    const Object form = entry(catalog, "AcroForm");
    walk(entry(form, "Fields"), xref, {"Kids"}, [&](const Object& field) { read_field(field, notes); });
    read_xfa(entry(form, "XFA"), notes);
}

void read_annotations(const Object& page, XRef& xref, Description& notes, Attachments& attachments) {
    attachments.add(entry(page, "AF"));
    walk(entry(page, "Annots"), xref, {}, [&](const Object& annotation) {
        // A form's list of fields often omits some.
        if (entry(annotation, "Subtype").isName("Widget")) return read_field(annotation, notes);
        add_entries(annotation, {"T", "Subj", "OverlayText"}, notes);
        add_plain_or_rich(annotation, "Contents", "RC", notes);
        const Object action = entry(annotation, "A");
        add_entries(action, {"URI"}, notes);
        attachments.add(entry(annotation, "FS"));
        attachments.add(entry(annotation, "AF"));
        attachments.add(entry(entry(annotation, "RichMediaContent"), "Assets"));
        attachments.add(entry(entry(annotation, "Movie"), "F"));
        attachments.add(entry(entry(entry(action, "R"), "C"), "D"));
    });
}

}  // namespace windrow::formats
