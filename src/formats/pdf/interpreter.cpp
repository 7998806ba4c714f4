#include "formats/pdf/interpreter.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "formats/pdf/typesetter.h"
#include "formats/sdk/recognition.h"

namespace windrow::formats {
namespace {

using mupdf::call;

constexpr std::initializer_list<const char*> resource_kinds = {"Font",    "ExtGState",  "ColorSpace",
                                                               "Pattern", "Properties", "XObject"};

/// What is kept of the path that is being built, in user space.
struct Path {
    fz_rect box = fz_empty_rect;
    bool is_empty = true;
    bool clips = false;
    int points_in_subpath = 0;
    /// Subpaths with more points than a circle.
    size_t outlines = 0;

    void add(float x, float y, int points) {
        constexpr int points_of_circle = 14;
        box = std::exchange(is_empty, false) ? fz_rect{x, y, x, y} : fz_include_point_in_rect(box, {x, y});
        if (points_in_subpath <= points_of_circle && points_in_subpath + points > points_of_circle)
            ++outlines;
        points_in_subpath += points;
    }

    void move_to(float x, float y) {
        points_in_subpath = 0;
        add(x, y, 1);
    }
};

struct GraphicsState {
    fz_matrix transform;
    fz_rect clip;
    TextStyle text = {};
    /// If shapes are filled with a pattern that holds a picture: the area of a tile on the page.
    float picture_tile_area = 0;
};

void process_contents(pdf_processor* processor, pdf_document* document, const Object& resources,
                      const Object& stream, fz_cookie& cookie) {
#if FZ_VERSION_MINOR >= 22
    // Some releases call these two without having set them.
    if (processor->push_resources == nullptr) {
        processor->push_resources = [](fz_context*, pdf_processor*, pdf_obj*) {};
        processor->pop_resources = [](fz_context*, pdf_processor*) -> pdf_obj* { return nullptr; };
    }
    call(pdf_process_contents, processor, document, resources.get(), stream.get(), &cookie, nullptr);
#else
    call(pdf_process_contents, processor, document, resources.get(), stream.get(), &cookie);
#endif
}

Object without_empty_streams(const Object& contents, pdf_document* document) {
    if (!contents.is_array()) return contents;
    Object kept = Object::adopt(call(pdf_new_array, document, contents.size()));
    for (int index = 0; index < contents.size(); ++index) {
        if (!contents.at(index).is_empty_stream()) call(pdf_array_push, kept.get(), contents.at(index).get());
    }
    return kept;
}

}  // namespace

/// The reading of one page.
class Interpreter::Page {
  public:
    Page(Interpreter& interpreter, PageContents& contents)
        : interpreter_(interpreter), contents_(contents), typesetter_(contents) {}

    void read(const Object& page) {
        // MuPDF would go by the crop box.
        const Object frame = Object::new_dictionary(interpreter_.document_);
        frame.set("MediaBox", page.inherited(PDF_NAME(MediaBox)));
        frame.set("Rotate", page.inherited(PDF_NAME(Rotate)));
        frame.set("UserUnit", page["UserUnit"]);
        call(pdf_page_obj_transform, frame.get(), &contents_.box, &state_.transform);
        state_.clip = contents_.box = fz_transform_rect(contents_.box, state_.transform);

        resources_ = page.inherited(PDF_NAME(Resources));
        run(without_empty_streams(page["Contents"], interpreter_.document_), {}, fz_identity,
            fz_infinite_rect);
        // Many sound pages have a few wrong operators, but contents that yield nothing else are garbled.
        contents_.is_damaged |= cookie_.errors > 0 && contents_.glyphs.empty() && contents_.pictures.empty();
        is_in_annotation_ = true;
        walk(page["Annots"], {}, [this](const Object& annotation) { draw_annotation(annotation); });
    }

  private:
    struct Processor {
        pdf_processor base;
        Page* page;
    };

    /// Makes a lambda without captures the handler of an operator.
    template <class Handler, class... Operands>
    static void on(void (*&slot)(fz_context*, pdf_processor*, Operands...), Handler /*handler*/) {
        slot = [](fz_context*, pdf_processor* processor, Operands... operands) {
            Page& page = *reinterpret_cast<Processor*>(processor)->page;
            if (!mupdf::call_back([&] { Handler()(page, operands...); })) page.cookie_.abort = 1;
        };
    }

    static void handle_text(pdf_processor& op) {
        on(op.op_BT, [](Page& page) { page.typesetter_.pen = {}; });
        on(op.op_Tc, [](Page& page, float spacing) { page.state_.text.character_spacing = spacing; });
        on(op.op_Tw, [](Page& page, float spacing) { page.state_.text.word_spacing = spacing; });
        on(op.op_Tz, [](Page& page, float percent) { page.state_.text.horizontal_scale = percent / 100; });
        on(op.op_TL, [](Page& page, float leading) { page.state_.text.leading = leading; });
        on(op.op_Ts, [](Page& page, float rise) { page.state_.text.rise = rise; });
        on(op.op_Tr, [](Page& page, int mode) { page.state_.text.is_invisible = mode == 3; });
        on(op.op_Tf,
           [](Page& page, const char*, pdf_font_desc* font, float size) { page.set_font(font, size); });
        on(op.op_Td, [](Page& page, float x, float y) { page.typesetter_.start_line(x, y); });
        on(op.op_TD, [](Page& page, float x, float y) {
            page.state_.text.leading = -y;
            page.typesetter_.start_line(x, y);
        });
        on(op.op_Tm, [](Page& page, auto... matrix) { page.typesetter_.pen = {{matrix...}, {matrix...}}; });
        on(op.op_Tstar, [](Page& page) { page.next_line(); });
        on(op.op_Tj, [](Page& page, const char* bytes, size_t size) { page.show({bytes, size}); });
        on(op.op_TJ, [](Page& page, pdf_obj* array) { page.show_array(array); });
        on(op.op_squote, [](Page& page, const char* bytes, size_t size) {
            page.next_line();
            page.show({bytes, size});
        });
        on(op.op_dquote, [](Page& page, float word, float character, const char* bytes, size_t size) {
            page.state_.text.word_spacing = word;
            page.state_.text.character_spacing = character;
            page.next_line();
            page.show({bytes, size});
        });
        on(op.op_BMC, [](Page& page, const char*) { page.typesetter_.begin_mark({}); });
        on(op.op_BDC, [](Page& page, const char*, pdf_obj*, pdf_obj* properties) {
            page.typesetter_.begin_mark(Object(properties)["ActualText"].text());
        });
        on(op.op_EMC, [](Page& page) { page.typesetter_.end_mark(); });
    }

    static void handle_paths(pdf_processor& op) {
        on(op.op_m, [](Page& page, float x, float y) { page.path_.move_to(x, y); });
        on(op.op_l, [](Page& page, float x, float y) { page.path_.add(x, y, 1); });
        on(op.op_c,
           [](Page& page, float, float, float, float, float x, float y) { page.path_.add(x, y, 3); });
        for (auto* curve : {&op.op_v, &op.op_y})
            on(*curve, [](Page& page, float, float, float x, float y) { page.path_.add(x, y, 3); });
        on(op.op_re, [](Page& page, float x, float y, float width, float height) {
            page.path_.move_to(x, y);
            page.path_.add(x + width, y + height, 3);
        });
        for (auto* clip : {&op.op_W, &op.op_Wstar}) on(*clip, [](Page& page) { page.path_.clips = true; });
        for (auto* end : {&op.op_n, &op.op_S, &op.op_s}) on(*end, [](Page& page) { page.end_path(); });
        for (auto* fill : {&op.op_f, &op.op_F, &op.op_fstar, &op.op_B, &op.op_Bstar, &op.op_b, &op.op_bstar})
            on(*fill, [](Page& page) { page.fill_path(); });
    }

    static void handle_graphics(pdf_processor& op) {
        on(op.op_q, [](Page& page) { page.saved_.push_back(page.state_); });
        // MuPDF passes on no more of these than it has passed on of the above.
        on(op.op_Q, [](Page& page) { page.restore(); });
        on(op.op_cm, [](Page& page, auto... matrix) {
            page.state_.transform = fz_concat({matrix...}, page.state_.transform);
        });
        on(op.op_gs_begin, [](Page& page, const char*, pdf_obj* parameters) {
            const Object mask = Object(parameters)["SMask"]["G"];
            if (mask.get() != nullptr) page.read_once(mask, page.state_.transform);
        });
        // MuPDF reports patterns only to a processor that takes both kinds.
        on(op.op_SC_pattern, [](Page&, auto...) {});
        on(op.op_sc_pattern, [](Page& page, const char* name, auto...) { page.set_pattern(name); });
        const auto set_colour = [](Page& page, auto...) { page.state_.picture_tile_area = 0; };
        on(op.op_g, set_colour);
        on(op.op_rg, set_colour);
        on(op.op_k, set_colour);
        on(op.op_sc_color, set_colour);
        on(op.op_BI, [](Page& page, fz_image* image, const char*) {
            if (image != nullptr) page.add_image(image->w, image->h, true);
        });
        on(op.op_Do_form, [](Page& page, const char* name, auto...) { page.draw_object(name); });
    }

    void process(const Object& stream) {
        const mupdf::Owned<pdf_processor, pdf_drop_processor> processor(
            static_cast<pdf_processor*>(call(pdf_new_processor, sizeof(Processor))));
        reinterpret_cast<Processor*>(processor.get())->page = this;
        handle_text(*processor);
        handle_paths(*processor);
        handle_graphics(*processor);
        const Object resources = interpreter_.disguise(resources_);
        process_contents(processor.get(), interpreter_.document_, resources, stream, cookie_);
        call(pdf_close_processor, processor.get());
    }

    /// Runs a content stream, and leaves the state as it was. `box` is its clip, before `matrix`.
    void run(const Object& stream, const Object& resources, fz_matrix matrix, fz_rect box) {
        // MuPDF's stack of error handlers has room for a few more.
        constexpr size_t deepest = 40;
        contents_.is_damaged |= running_.size() >= deepest;
        const bool is_cycle = stream.number() != 0 && std::ranges::count(running_, stream.number()) > 0;
        if (is_cycle || running_.size() >= deepest || stream.is_empty_stream()) return;
        running_.push_back(stream.number());
        const size_t depth = saved_.size();
        saved_.push_back(state_);
        const Typesetter::Pen pen = typesetter_.pen;
        const Object outer_resources = std::exchange(resources_, with_outer_resources(resources));
        state_.transform = fz_concat(matrix, state_.transform);
        const fz_matrix outer_base = std::exchange(base_transform_, state_.transform);
        state_.clip = fz_intersect_rect(state_.clip, fz_transform_rect(box, state_.transform));
        try {
            process(stream);
        } catch (const mupdf::Damage&) {
            contents_.is_damaged = true;
        }
        base_transform_ = outer_base;
        resources_ = outer_resources;
        typesetter_.pen = pen;
        saved_.resize(depth + 1);
        restore();
        running_.pop_back();
    }

    /// A form may leave out the resources that it shares with its page.
    Object with_outer_resources(const Object& own) const {
        Object all = Object::new_dictionary(interpreter_.document_);
        for (const char* kind : resource_kinds)
            all.set(kind, own[kind].is_dictionary() ? own[kind] : resources_[kind]);
        return all;
    }

    void restore() {
        state_ = saved_.back();
        saved_.pop_back();
    }

    void draw_form(const Object& form, fz_matrix placement = fz_identity) {
        const Object box = form["BBox"];
        run(form, form["Resources"], fz_concat(form["Matrix"].matrix(), placement),
            box.is_array() ? box.rectangle() : fz_infinite_rect);
    }

    void draw_object(const char* name) {
        const Object object = resources_["XObject"][name];
        const Object type = object["Subtype"];
        if (!object.is_stream()) {
            contents_.is_damaged = true;
        } else if (type.is_name("Image")) {
            add_image(object["Width"].integer(), object["Height"].integer(), false);
        } else if (!type.is_name("PS")) {
            draw_form(object);
        }
    }

    void draw_annotation(const Object& annotation) {
        Object form = annotation["AP"]["N"];
        if (form.get() != nullptr && !form.is_stream()) form = form[annotation["AS"].text().c_str()];
        if (form.get() == nullptr || !form.is_stream()) return;
        // The appearance is stretched to fill the annotation's rectangle.
        const fz_rect from = fz_transform_rect(form["BBox"].rectangle(), form["Matrix"].matrix());
        const fz_rect to = annotation["Rect"].rectangle();
        const bool has_area = area_of(from) > 0 && area_of(to) > 0;
        const float x = has_area ? (to.x1 - to.x0) / (from.x1 - from.x0) : 1;
        const float y = has_area ? (to.y1 - to.y0) / (from.y1 - from.y0) : 1;
        draw_form(form, {x, 0, 0, y, to.x0 - from.x0 * x, to.y0 - from.y0 * y});
    }

    /// Reads the text of a pattern or a soft mask, however often it is used. Returns whether it has a
    /// picture.
    bool read_once(const Object& form, fz_matrix transform) {
        const auto [known, is_new] = has_picture_.try_emplace(form.number(), false);
        if (!is_new || !form.is_stream()) return known->second;
        const size_t pictures = contents_.pictures.size();
        saved_.push_back(std::exchange(state_, {transform, fz_infinite_rect}));
        draw_form(form);
        restore();
        known->second = contents_.pictures.size() > pictures;
        contents_.pictures.resize(pictures);
        return known->second;
    }

    void set_pattern(const char* name) {
        const Object pattern = resources_["Pattern"][name];
        const fz_matrix to_page = fz_concat(pattern["Matrix"].matrix(), base_transform_);
        const float tile_area = area_of(fz_transform_rect(pattern["BBox"].rectangle(), to_page));
        state_.picture_tile_area = read_once(pattern, base_transform_) ? tile_area : 0;
    }

    void fill_path() {
        // Some writers place a picture as a pattern that is too large to repeat.
        constexpr float most_tiles = 9;
        contents_.outlines += path_.outlines;
        if (state_.picture_tile_area > 0) {
            const fz_rect box =
                fz_intersect_rect(fz_transform_rect(path_.box, state_.transform), state_.clip);
            if (area_of(box) <= most_tiles * state_.picture_tile_area) add_picture({box});
        }
        end_path();
    }

    void end_path() {
        if (path_.clips && !path_.is_empty)
            state_.clip = fz_intersect_rect(state_.clip, fz_transform_rect(path_.box, state_.transform));
        path_ = {};
    }

    /// An image fills the unit square.
    void add_image(int width, int height, bool is_inline) {
        // Rules and fills are often one stretched pixel. A scan may come in strips one pixel high.
        const int longer = std::max({width, height, 0});
        if (!could_hold_a_word(longer, longer)) return;
        const fz_matrix& matrix = state_.transform;
        add_picture({fz_transform_rect(fz_unit_rect, matrix),
                     72 * static_cast<float>(width) / std::hypot(matrix.a, matrix.b), is_inline});
    }

    void add_picture(Picture picture) {
        picture.box = fz_intersect_rect(picture.box, state_.clip);
        picture.is_inline_or_annotation |= is_in_annotation_;
        if (picture.box.x0 < picture.box.x1 && picture.box.y0 < picture.box.y1)
            contents_.pictures.push_back(picture);
    }

    void set_font(pdf_font_desc* description, float size) {
        state_.text.font =
            &contents_.fonts.try_emplace(description, interpreter_.document_, description).first->second;
        state_.text.size = size;
    }

    void next_line() { typesetter_.start_line(0, -state_.text.leading); }
    void show(std::string_view bytes) { typesetter_.show(bytes, state_.text, state_.transform); }

    void show_array(pdf_obj* array) {
        // This is the hottest path, so it does without `call`. MuPDF cannot fail on objects that are direct.
        fz_context* context = mupdf::context();
        for (int index = 0, count = pdf_array_len(context, array); index < count; ++index) {
            pdf_obj* element = pdf_array_get(context, array, index);
            if (pdf_is_indirect(context, element) != 0) continue;
            size_t size = 0;
            if (const char* bytes = pdf_to_string(context, element, &size); size > 0) {
                show({bytes, size});
            } else {
                typesetter_.kern(pdf_to_real(context, element), state_.text);
            }
        }
    }

    Interpreter& interpreter_;
    PageContents& contents_;
    Typesetter typesetter_;
    fz_cookie cookie_{};
    GraphicsState state_{};
    std::vector<GraphicsState> saved_;
    Path path_;
    Object resources_;
    /// The transform at the start of the current content stream, by which patterns are placed.
    fz_matrix base_transform_ = fz_identity;
    /// The object numbers of the content streams that are being run, outermost first.
    std::vector<int> running_;
    /// By object number, for each pattern and soft mask that has been read.
    std::map<int, bool> has_picture_;
    bool is_in_annotation_ = false;
};

Interpreter::Interpreter(const PdfDocument& document)
    : document_(document.get()), empty_form_(Object::new_dictionary(document_)) {
    empty_form_.set("Subtype", Object(PDF_NAME(Form)));
}

PageContents Interpreter::read(const Object& page) {
    PageContents contents;
    mupdf::take_loss();
    try {
        Page(*this, contents).read(page);
    } catch (const mupdf::Damage&) {
        contents.is_damaged = true;
    }
    contents.is_damaged |= mupdf::take_loss();
    return contents;
}

Object Interpreter::disguise(const Object& resources) {
    const Object objects = resources["XObject"].resolved();
    if (!objects.is_dictionary()) return resources;
    auto& [original, forms] = disguises_[objects.get()];
    if (original.get() == nullptr) {
        original = objects;
        forms = Object::new_dictionary(document_);
        objects.for_each_entry(
            [this, all = forms](const char* name, const Object&) { all.set(name, empty_form_); });
    }
    Object disguised = Object::adopt(call(pdf_copy_dict, resources.get()));
    disguised.set("XObject", forms);
    return disguised;
}

}  // namespace windrow::formats
