"""Documents for the tests of page images, written by hand so that each holds just what a test needs."""

from samples import zip_of

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
ODF = " ".join([
    *(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
      for name in ("office", "text", "table", "style", "presentation", "script", "meta")),
    'xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"',
    'xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"',
    'xmlns:of="urn:oasis:names:tc:opendocument:xmlns:of:1.2"',
    'xmlns:dom="http://www.w3.org/2001/xml-events"',
    'xmlns:ooo="http://openoffice.org/2004/office"', 'xmlns:xlink="http://www.w3.org/1999/xlink"',
    'xmlns:dc="http://purl.org/dc/elements/1.1/"'])


def pdf_of(*pages, size=(612, 792), annotations="", catalog="", resources=""):
    """Each page is its operators, in which /F is Helvetica. The first has the annotations."""
    objects = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
               f"<</Type/Pages/Count {len(pages)}"
               f"/Kids[{' '.join(f'{4 + 2 * n} 0 R' for n in range(len(pages)))}]>>",
               "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for number, operators in enumerate(pages):
        objects += [f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size[0]} {size[1]}]"
                    f"/Contents {5 + 2 * number} 0 R"
                    f"/Resources<</Font<</F 3 0 R>>{resources}>>/Annots[{'' if number else annotations}]>>",
                    f"<</Length {len(operators)}>>stream\n{operators}\nendstream"]
    file, table = "%PDF-1.4\n", ""
    for number, text in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{text}\nendobj\n"
    return (f"{file}xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{table}"
            f"trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(file)}\n%%EOF\n")


def printed(words, x=72, y=700, size=12, grey=0):
    return f"BT {grey} g /F {size} Tf {x} {y} Td ({words}) Tj ET "


def open_document(kind, body, before="", files=None):
    files = {"content.xml": f'<office:document-content {ODF} office:version="1.2">{before}<office:body>'
                            f"<office:{kind}>{body}</office:{kind}></office:body></office:document-content>",
             **(files or {})}
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    entries = "".join(f'<m:file-entry m:full-path="{name}" m:media-type="text/xml"/>' for name in files)
    manifest = ('<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0" m:version="1.2">'
                f'<m:file-entry m:full-path="/" m:media-type="{media_type}"/>{entries}</m:manifest>')
    return zip_of({"mimetype": media_type, **files, "META-INF/manifest.xml": manifest}, 0)


def relations(*targets):
    """Each is a type, a target and perhaps more attributes."""
    return f'<Relationships xmlns="{PACKAGE}/relationships">' + "".join(
        f'<Relationship Id="r{number}" Type="{kind}" Target="{target}" {" ".join(more)}/>'
        for number, (kind, target, *more) in enumerate(targets)) + "</Relationships>"


def word_document(body, comment="", links=()):
    """It was last saved on 4 March 2011. The comment has the id 0, and the links r1, r2 and so on."""
    office = "application/vnd.openxmlformats-"
    types = {"word/document.xml": "officedocument.wordprocessingml.document.main",
             "word/comments.xml": "officedocument.wordprocessingml.comments",
             "docProps/core.xml": "package.core-properties"}
    return zip_of({
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types"><Default Extension="rels" '
        f'ContentType="{office}package.relationships+xml"/>' + "".join(
            f'<Override PartName="/{name}" ContentType="{office}{kind}+xml"/>'
            for name, kind in types.items())
        + "</Types>",
        "_rels/.rels": relations((f"{RELATIONS}/officeDocument", "word/document.xml"),
                                 (f"{PACKAGE}/relationships/metadata/core-properties", "docProps/core.xml")),
        "docProps/core.xml": f'<coreProperties xmlns="{PACKAGE}/metadata/core-properties"><modified '
        'xmlns="http://purl.org/dc/terms/">2011-03-04T12:00:00Z</modified></coreProperties>',
        "word/_rels/document.xml.rels": relations(
            (f"{RELATIONS}/comments", "comments.xml"),
            *((f"{RELATIONS}/image", link, 'TargetMode="External"') for link in links)),
        "word/comments.xml": f'<w:comments xmlns:w="{WORD}"><w:comment w:id="0" w:author="Ann">'
        f"<w:p>{run_of(comment)}</w:p></w:comment></w:comments>",
        "word/document.xml": f'<w:document xmlns:w="{WORD}" xmlns:r="{RELATIONS}" '
        f'xmlns:v="urn:schemas-microsoft-com:vml"><w:body>{body}</w:body></w:document>'})


def run_of(text, element="t"):
    return f'<w:r><w:{element} xml:space="preserve">{text}</w:{element}></w:r>'


def field(code, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'
                            for kind in ("begin", "separate", "end"))
    return f"<w:p>{begin}{run_of(code, 'instrText')}{separate}{run_of(result)}{end}</w:p>"


def text_box(text, attributes=""):
    return (f'<draw:frame svg:x="2cm" svg:y="15cm" svg:width="15cm" svg:height="3cm" {attributes}>'
            f"<draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame>")


def cell(text, formula=""):
    formula = f'table:formula="of:={formula}"' if formula else ""
    return (f'<table:table-cell {formula} office:value-type="string"><text:p>{text}</text:p>'
            "</table:table-cell>")


def sheet(*cells, before=""):
    return (f'<table:table table:name="One">{before}<table:table-column/>'
            f'<table:table-row>{"".join(cells)}</table:table-row></table:table>')


def with_macro(statement):
    """A text that asks for the statement to be run when it is opened."""
    events = "".join(
        f'<script:event-listener script:language="ooo:script" script:event-name="{event}" '
        'xlink:type="simple" '
        'xlink:href="vnd.sun.star.script:Standard.Code.Main?language=Basic&amp;location=document"/>'
        for event in ("dom:load", "office:load-finished", "office:view-created", "office:copy-to"))
    library = 'xmlns:library="http://openoffice.org/2000/library"'
    return open_document(
        "text", "<text:p>harmless</text:p>",
        f"<office:scripts><office:event-listeners>{events}</office:event-listeners></office:scripts>",
        {"Basic/script-lc.xml": f'<library:libraries {library}><library:library library:name="Standard" '
         'library:link="false"/></library:libraries>',
         "Basic/Standard/script-lb.xml": f'<library:library {library} library:name="Standard">'
         '<library:element library:name="Code"/></library:library>',
         "Basic/Standard/Code.xml": '<script:module xmlns:script="http://openoffice.org/2000/script" '
         f'script:name="Code" script:language="StarBasic">Sub Main\n{statement}\nEnd Sub</script:module>'})


def linking_documents(name, text, picture, workbook):
    """Documents that ask for these three by their URLs. Each shows the word "harmless" by itself."""
    frame = ('<draw:frame svg:width="15cm" svg:height="15cm" text:anchor-type="as-char">'
             f'<draw:image xlink:href="{picture}" xlink:type="simple"/></draw:frame>')
    section = (f'<text:section text:name="s"><text:section-source xlink:href="{text}" '
               'text:filter-name="Text"/><text:p>harmless</text:p></text:section>')
    shape = '<w:p><w:r><w:pict><v:shape style="width:400pt;height:400pt"><v:imagedata r:id="r1"/></v:shape>'
    linked_sheet = (f'<table:table-source xlink:href="{workbook}" table:table-name="One" '
                    'table:mode="copy-all" table:filter-name="calc8"/>')
    return {
        f"{name}.odt": open_document("text", f"{section}<text:p>{frame}</text:p>"),
        f"{name}.odp": open_document("presentation", f"<draw:page>{text_box('harmless')}{frame}</draw:page>"),
        f"{name}.docx": word_document(
            field(f'INCLUDETEXT "{text}"', "harmless") + field(f'INCLUDEPICTURE "{picture}" \\d', "")
            + shape + "</w:pict></w:r></w:p>", links=[picture]),
        f"{name}.rtf": rf'{{\rtf1 harmless {{\field{{\*\fldinst INCLUDEPICTURE "{picture}" \\d}}'
                       r"{\fldrslt}}}",
        f"{name}.ods": open_document("spreadsheet", sheet(
            cell("harmless"), cell("", f"COM.MICROSOFT.WEBSERVICE(&quot;{text}&quot;)"),
            cell("", f"['{workbook}'#$One.A1]"))),
        f"{name}-sheet.ods": open_document("spreadsheet", sheet(cell("harmless"), before=linked_sheet)),
        f"{name}.html": f'<html><link rel=stylesheet href="{text}">'
                        f'<style>@font-face{{src:url({text})}}</style>'
        f'<p>harmless<img src="{picture}"><img src="{picture.removeprefix("file://")}">'
        f'<iframe src="{text}"></iframe><object data="{picture}"></object>'
        f'<svg width=400 height=400><image href="{picture}" width=400 height=400 /></svg>'}
