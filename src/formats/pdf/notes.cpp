#include "formats/pdf/notes.h"

#include "formats/images/xmp.h"

namespace windrow::formats {
namespace {

void add_entries(const Object& dictionary, std::initializer_list<const char*> keys, Description& notes) {
    for (const char* key : keys) notes.add(Field::body, dictionary[key].text());
}

/// Rich text repeats the plain text, where there is any.
void add_plain_or_rich(const Object& dictionary, const char* plain_key, const char* rich_key,
                       Description& notes) {
    const std::string plain = dictionary[plain_key].text();
    notes.add(Field::body, plain);
    if (!plain.empty()) return;
    if (const std::string rich = dictionary[rich_key].text(); !rich.empty()) read_xml_text(rich, notes);
}

/// Its script, and the address or file that it opens.
void read_action(const Object& action, Description& notes) {
    add_entries(action, {"URI", "JS"}, notes);
    if (action["F"].is_string()) add_entries(action, {"F"}, notes);
    add_entries(action["F"], {"UF", "F"}, notes);
}

/// Those of the catalog, a page, a field or an annotation.
void read_actions(const Object& owner, Description& notes) {
    read_action(owner["A"], notes);
    owner["AA"].for_each_entry([&](std::string_view, const Object& action) { read_action(action, notes); });
}

void read_field(const Object& field, Description& notes) {
    add_entries(field, {"TU"}, notes);
    read_actions(field, notes);
    const Object value = field["V"];
    if (value.is_array()) {
        for (int index = 0; index < value.size(); ++index) notes.add(Field::body, value.at(index).text());
    } else if (value.is_dictionary()) {
        // A signature.
        add_entries(value, {"Name", "Reason", "Location", "ContactInfo"}, notes);
    } else if (!value.is_name("Off")) {
        add_plain_or_rich(field, "V", "RV", notes);
    }
}

/// An XFA form is one XML document, whole or as named packets. Its pages may be a mere notice.
void read_xfa(const Object& form, Description& notes) {
    if (form.is_stream()) return read_xml_text(form.bytes(), notes);
    if (!form.is_array()) return;
    for (int index = 0; index + 1 < form.size(); index += 2) {
        const std::string packet = form.at(index).text();
        if (packet == "template" || packet == "datasets" || packet == "xfdf")
            read_xml_text(form.at(index + 1).bytes(), notes);
    }
}

}  // namespace

void read_metadata(const PdfDocument& document, Description& description) {
    document.trailer()["Info"].for_each_entry([&](std::string_view key, const Object& value) {
        if (!value.is_string()) return;
        if (key == "CreationDate" || key == "ModDate") {
            description.add_date(key == "ModDate" ? Field::document_modified : Field::document_created,
                                 value.text());
        } else {
            description.add(key == "Title"    ? Field::title
                            : key == "Author" ? Field::author
                                              : Field::body,
                            value.text());
        }
    });
    const std::string xmp = document.catalog()["Metadata"].bytes();
    if (!xmp.empty()) read_xmp(xmp, description);
}

void read_catalog(const PdfDocument& document, Description& notes, Attachments& attachments) {
    const Object& catalog = document.catalog();
    attachments.add(catalog["Names"]["EmbeddedFiles"], notes);
    attachments.add(catalog["AF"], notes);
    walk(catalog["Collection"]["Folders"], {"Child", "Next"}, [&](const Object& folder) {
        add_entries(folder, {"Name", "Desc"}, notes);
    });
    walk(catalog["Outlines"], {"First", "Next"},
         [&](const Object& bookmark) { add_entries(bookmark, {"Title"}, notes); });
    walk(catalog["Names"]["JavaScript"], {"Kids", "Names"},
         [&](const Object& action) { read_action(action, notes); });
    read_action(catalog["OpenAction"], notes);
    read_actions(catalog, notes);
    const Object form = catalog["AcroForm"];
    walk(form["Fields"], {"Kids"}, [&](const Object& field) { read_field(field, notes); });
    read_xfa(form["XFA"], notes);
}

void read_annotations(const Object& page, Description& notes, Attachments& attachments) {
    attachments.add(page["AF"], notes);
    read_actions(page, notes);
    walk(page["Annots"], {}, [&](const Object& annotation) {
        // A form's list of fields often omits some.
        if (annotation["Subtype"].is_name("Widget")) return read_field(annotation, notes);
        add_entries(annotation, {"T", "Subj", "OverlayText"}, notes);
        add_plain_or_rich(annotation, "Contents", "RC", notes);
        read_actions(annotation, notes);
        attachments.add(annotation["FS"], notes);
        attachments.add(annotation["AF"], notes);
        attachments.add(annotation["RichMediaContent"]["Assets"], notes);
        attachments.add(annotation["Movie"]["F"], notes);
        attachments.add(annotation["A"]["R"]["C"]["D"], notes);
    });
}

}  // namespace windrow::formats
