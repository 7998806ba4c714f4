"""A text, a workbook, slides and a drawing, which LibreOffice saves in each of its formats.

Every place that can hold text has a word of its own, so a missing word tells where it stood.
"""

from pathlib import Path

from libreoffice import LibreOffice

SPACES = " ".join([
    *(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
      for name in ("office", "text", "table", "style", "presentation", "meta")),
    'xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"',
    'xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"',
    'xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"',
    'xmlns:of="urn:oasis:names:tc:opendocument:xmlns:of:1.2"',
    'xmlns:xlink="http://www.w3.org/1999/xlink"', 'xmlns:dc="http://purl.org/dc/elements/1.1/"'])
SCRIPTS = "Renée Grünwald Łódź Встреча συνάντηση 横浜 工場 회의 ספר عقد"
STYLES = """
<style:style style:name="bold" style:family="text">
<style:text-properties fo:font-weight="bold"/></style:style>
<style:style style:name="unseen" style:family="text">
<style:text-properties text:display="none"/></style:style>
<style:style style:name="shut" style:family="table">
<style:table-properties table:display="false"/></style:style>
<style:style style:name="footed" style:family="drawing-page">
<style:drawing-page-properties presentation:display-footer="true"/></style:style>
<style:style style:name="skipped" style:family="drawing-page">
<style:drawing-page-properties presentation:visibility="hidden"/></style:style>
<style:page-layout style:name="page"/>"""
MARGINS = """<style:master-page style:name="{}" style:page-layout-name="page">
<style:header><text:p>inheader</text:p></style:header><style:footer><text:p>infooter</text:p></style:footer>
</style:master-page>"""
PLACE = 'svg:x="1cm" svg:y="{}cm" svg:width="16cm" svg:height="3cm"'


def paragraph(text: str) -> str:
    return f"<text:p>{text}</text:p>"


def cell(text: str, before: str = "") -> str:
    return f'<table:table-cell office:value-type="string">{before}{paragraph(text)}</table:table-cell>'


def table(name: str, *rows: str, attributes: str = "") -> str:
    return (f'<table:table table:name="{name}" {attributes}>'
            '<table:table-column table:number-columns-repeated="3"/>'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows) + "</table:table>")


def text_box(text: str, top: int = 1, attributes: str = "") -> str:
    return (f"<draw:frame {PLACE.format(top)} {attributes}><draw:text-box>{paragraph(text)}</draw:text-box>"
            "</draw:frame>")


def note(kind: str) -> str:
    return (f'<text:note text:note-class="{kind}"><text:note-citation>1</text:note-citation>'
            f"<text:note-body>{paragraph('in' + kind)}</text:note-body></text:note>")


COMMENT = f"<office:annotation>{paragraph('incomment')}</office:annotation>"
MIXED = ('in<text:span text:style-name="bold">two</text:span>styles '
         f'<text:a xlink:href="https://example.org/">inlink</text:a> {SCRIPTS}')
GRID = table("Ledger", cell("debit") + "<table:table-cell/>" + cell("credit"), cell("incell") + cell(SCRIPTS))
SHAPES = (f"{text_box(MIXED)}<draw:g><draw:rect {PLACE.format(5)}>{paragraph('ingroup')}</draw:rect></draw:g>"
          f"<draw:frame {PLACE.format(9)}>{GRID}</draw:frame>")
ANCHORED_BOX = text_box("intextbox", attributes='text:anchor-type="paragraph"')
TEXT = f"""<text:tracked-changes><text:changed-region text:id="cut"><text:deletion><office:change-info>
<dc:creator>Ann</dc:creator><dc:date>2020-01-01T00:00:00</dc:date></office:change-info>
{paragraph('indeletion ')}</text:deletion></text:changed-region></text:tracked-changes>
<text:h text:outline-level="1">inheading</text:h>{paragraph(MIXED)}{GRID}
<text:list><text:list-item>{paragraph('inlist')}</text:list-item></text:list>
<text:p>beforenote {note('footnote')} afternote {note('endnote')} {COMMENT} {ANCHORED_BOX} beforecut
<text:change text:change-id="cut"/>aftercut <text:span text:style-name="unseen">inhiddenrun</text:span>
<text:ruby><text:ruby-base>山田</text:ruby-base><text:ruby-text>やまだ</text:ruby-text></text:ruby></text:p>"""
FORMULA = ('<table:table-cell table:formula="of:=&quot;from&quot;&amp;&quot;formula&quot;" '
           'office:value-type="string" office:string-value="fromformula"/>'
           '<table:table-cell office:value-type="float" office:value="40417"/>')
SHEETS = (GRID + table("Sums", FORMULA, cell("commented", COMMENT), cell(MIXED))
          + table("Shut", cell("inhiddensheet"), attributes='table:style-name="shut"'))
NOTES = text_box("inspeakernotes", attributes='presentation:class="notes"')
SLIDES = f"""<presentation:footer-decl presentation:name="foot">inslidefooter</presentation:footer-decl>
<draw:page draw:style-name="footed" presentation:use-footer-name="foot">{SHAPES}{COMMENT}
<presentation:notes>{NOTES}</presentation:notes></draw:page>
<draw:page draw:style-name="skipped">{text_box('inhiddenslide')}</draw:page>"""

# For each kind of document: its master pages, its body, and LibreOffice's filter for each file name.
DOCUMENTS = {
    "text": (MARGINS.format("Standard"), TEXT, {
        "odt": "writer8", "ott": "writer8_template", "fodt": "OpenDocument Text Flat XML",
        "docx": "MS Word 2007 XML", "iso.docx": "Office Open XML Text", "docm": "MS Word 2007 XML VBA",
        "dotx": "MS Word 2007 XML Template", "doc": "MS Word 97", "dot": "MS Word 97 Vorlage",
        "rtf": "Rich Text Format", "epub": "EPUB", "html": "HTML (StarWriter)", "pdf": "writer_pdf_Export"}),
    "spreadsheet": (MARGINS.format("Default"), SHEETS, {
        "ods": "calc8", "ots": "calc8_template", "fods": "OpenDocument Spreadsheet Flat XML",
        "xlsx": "Calc MS Excel 2007 XML", "iso.xlsx": "Calc Office Open XML",
        "xlsm": "Calc MS Excel 2007 VBA XML", "xls": "MS Excel 97", "xlt": "MS Excel 97 Vorlage/Template",
        "xml": "MS Excel 2003 XML", "dif": "DIF", "slk": "SYLK", "pdf": "calc_pdf_Export"}),
    "presentation": ("", SLIDES, {
        "odp": "impress8", "otp": "impress8_template", "fodp": "OpenDocument Presentation Flat XML",
        "pptx": "Impress MS PowerPoint 2007 XML", "ppsx": "Impress MS PowerPoint 2007 XML AutoPlay",
        "pptm": "Impress MS PowerPoint 2007 XML VBA", "ppt": "MS PowerPoint 97",
        "pps": "MS PowerPoint 97 AutoPlay", "pdf": "impress_pdf_Export"}),
    "drawing": ("", f"<draw:page>{SHAPES}</draw:page>", {
        "odg": "draw8", "fodg": "OpenDocument Drawing Flat XML", "svg": "draw_svg_Export",
        "emf": "draw_emf_Export", "wmf": "draw_wmf_Export", "pdf": "draw_pdf_Export"}),
}


def write_documents(office: LibreOffice, folder: Path) -> Path:
    written = folder / "written"
    written.mkdir()
    for kind, (masters, body, filters) in DOCUMENTS.items():
        source = folder / f"{kind}.xml"
        media_type = "application/vnd.oasis.opendocument." + kind.replace("drawing", "graphics")
        source.write_text(
            f'<?xml version="1.0"?><office:document {SPACES} office:version="1.3" '
            f'office:mimetype="{media_type}"><office:automatic-styles>{STYLES}</office:automatic-styles>'
            f"<office:master-styles>{masters}</office:master-styles>"
            f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>", "utf-8")
        office.convert(source, {written / f"{kind}.{suffix}": name for suffix, name in filters.items()})
    return written
