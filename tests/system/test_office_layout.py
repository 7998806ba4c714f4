"""One document has the same stored layout in each format in which LibreOffice writes it."""

import subprocess
from pathlib import Path

import pytest

from program import TIMEOUT_SECONDS, output_of

DOCUMENTS = Path(__file__).with_name("office")
LETTER = ["A ⟦deleted: bribe⟧ was paid\nA fee was paid\n", "It is ⟦hidden: never⟧ due\nIt is due\n",
          "山田商店\n", "やまだ", "Item\tDebit\tCredit\nRent\t\t500\n", "see this page now", "earnings ",
          "shares "]
LEDGER = ["⟦sheet: Ledger⟧\nItem\tDebit\tCredit\t⟦hidden: Margin⟧\nRent\t\t500\n\t\n\t⟦hidden: fine⟧\n\n",
          "ask Bo\n⟦sheet: ⟦hidden: Old⟧⟧\nstale\n\n", "overdue"]
SLIDES = ["Rent\t\t500", "Acme footer", "⟦hidden: backup plan⟧"]


@pytest.mark.parametrize("name, formats, passages", [
    ("letter.fodt", ["docx", "odt", "rtf"], LETTER), ("ledger.fods", ["xlsx", "ods"], LEDGER),
    ("slides.fodp", ["pptx", "odp"], SLIDES)], ids=["letter", "ledger", "slides"])
def test_each_format_keeps_columns_and_marks(index, sources, tmp_path, name, formats, passages):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    for ending in formats:
        command = ["soffice", profile, "--headless", "--convert-to", ending, "--outdir", sources]
        subprocess.run([*command, DOCUMENTS / name], check=True, timeout=TIMEOUT_SECONDS)
    documents = [item for item in index.build(sources).items() if item["parent"] is None]
    assert [item["status"] for item in documents] == ["ok"] * len(formats)
    for item in documents:
        text = output_of("show", index.folder, item["id"], "--text")
        assert [passage for passage in passages if passage not in text] == [], item["name"]
