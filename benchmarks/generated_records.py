"""Generated PubMed and MARC files, with the shape and size of real ones and words that follow Zipf's law."""

import gzip
import random
from itertools import accumulate
from pathlib import Path

PLANTED_PHRASE = "quince harvest"
PLANTED_EVERY = 100
SYLLABLES = [start + vowel + end for start in "b c d f g h l m n p r s t v pr st th ch".split()
             for vowel in "aeiouy" for end in ("", "", "n", "r", "s", "l")]
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()


class Vocabulary:
    """The commonest words are the shortest, as in a language."""

    def __init__(self, rng: random.Random, size: int) -> None:
        self._rng = rng
        self._words = ["".join(rng.choices(SYLLABLES, k=1 if rank < 60 else 2 if rank < 2000 else 3))
                       for rank in range(size)]
        self._weights = list(accumulate(1 / (rank + 2.7) ** 1.07 for rank in range(size)))

    def text(self, least: int, most: int) -> str:
        count = self._rng.randint(least, most)
        return " ".join(self._rng.choices(self._words, cum_weights=self._weights, k=count))


class Writer:
    def __init__(self) -> None:
        self.rng = random.Random(1)
        self.words = Vocabulary(self.rng, 300_000)
        self.names = Vocabulary(self.rng, 100_000)

    def name(self) -> str:
        return (self.names.text(1, 1) + self.rng.choice(SYLLABLES)).title()

    def title(self, number: int) -> str:
        planted = " " + PLANTED_PHRASE if number % PLANTED_EVERY == 0 else ""
        return self.words.text(6, 20).capitalize() + planted

    def date(self, element: str, attributes: str = "") -> str:
        return (f"<{element}{attributes}><Year>{self.rng.randint(1975, 2024)}</Year>"
                f"<Month>{self.rng.randint(1, 12):02}</Month><Day>{self.rng.randint(1, 28):02}</Day>"
                f"</{element}>")

    def author(self) -> str:
        fore_name = self.name()
        return (f'<Author ValidYN="Y"><LastName>{self.name()}</LastName><ForeName>{fore_name}</ForeName>'
                f"<Initials>{fore_name[0]}</Initials><AffiliationInfo><Affiliation>Department of "
                f"{self.words.text(6, 14)}.</Affiliation></AffiliationInfo></Author>\n")

    def heading(self) -> str:
        return (f'<MeshHeading><DescriptorName UI="D{self.rng.randrange(30_000):06}" MajorTopicYN="N">'
                f'{self.words.text(1, 3).title()}</DescriptorName><QualifierName UI="Q000378" '
                f'MajorTopicYN="N">{self.words.text(1, 1)}</QualifierName></MeshHeading>\n')

    def reference(self) -> str:
        return (f"<Reference><Citation>{self.words.text(3, 6)}. {self.rng.randint(1975, 2024)};"
                f'{self.rng.randrange(99)}:{self.rng.randrange(999)}</Citation><ArticleIdList><ArticleId '
                f'IdType="pubmed">{self.rng.randrange(38_000_000)}</ArticleId></ArticleIdList></Reference>\n')

    def article(self, pmid: int) -> str:
        rng = self.rng
        sections = "".join(f'<AbstractText Label="{label}">{self.words.text(30, 80).capitalize()}.'
                           "</AbstractText>\n" for label in ("AIM", "METHODS", "RESULTS", "CONCLUSIONS"))
        authors = "".join(self.author() for _ in range(rng.randint(1, 9)))
        headings = "".join(self.heading() for _ in range(rng.randint(4, 16)))
        references = "".join(self.reference() for _ in range(rng.choice((0, 0, 0, 30))))
        history = "".join(self.date("PubMedPubDate", f' PubStatus="{status}"')
                          for status in ("received", "accepted", "pubmed", "medline", "entrez"))
        journal = self.words.text(2, 5).title()
        return f"""<PubmedArticle>
<MedlineCitation Status="MEDLINE" Owner="NLM"><PMID Version="1">{pmid}</PMID>
{self.date("DateCompleted")}{self.date("DateRevised")}
<Article PubModel="Print"><Journal><ISSN IssnType="Print">{rng.randrange(10_000):04}-0000</ISSN>
<JournalIssue CitedMedium="Print"><Volume>{rng.randrange(99)}</Volume><Issue>{rng.randrange(12)}</Issue>
<PubDate><Year>{rng.randint(1975, 2024)}</Year><Month>{rng.choice(MONTHS)}</Month></PubDate></JournalIssue>
<Title>{journal}</Title><ISOAbbreviation>{journal[:14]}</ISOAbbreviation></Journal>
<ArticleTitle>{self.title(pmid)}.</ArticleTitle>
<Pagination><MedlinePgn>{rng.randrange(999)}-9</MedlinePgn></Pagination>
<Abstract>{sections}</Abstract><AuthorList CompleteYN="Y">{authors}</AuthorList><Language>eng</Language>
<PublicationTypeList><PublicationType UI="D016428">Journal Article</PublicationType></PublicationTypeList>
</Article><MedlineJournalInfo><Country>England</Country><MedlineTA>{journal[:14]}</MedlineTA>
<NlmUniqueID>{rng.randrange(9_999_999)}</NlmUniqueID></MedlineJournalInfo>
<CitationSubset>IM</CitationSubset><MeshHeadingList>{headings}</MeshHeadingList></MedlineCitation>
<PubmedData><History>{history}</History><PublicationStatus>ppublish</PublicationStatus>
<ArticleIdList><ArticleId IdType="pubmed">{pmid}</ArticleId>
<ArticleId IdType="doi">10.5555/{pmid}</ArticleId></ArticleIdList>
<ReferenceList>{references}</ReferenceList></PubmedData>
</PubmedArticle>
"""

    def book(self, number: int) -> bytes:
        rng, words = self.rng, self.words
        year = rng.randint(1900, 2024)
        author = f"{self.name()}, {self.name()}"
        fields = [("001", f"{number:09}"), ("003", "DLC"), ("005", "20040505165105.0"),
                  ("008", f"800108s{year}    nyu      b    001 0 eng  "),
                  ("010", f"  $a{rng.randrange(10**8):08}"), ("020", f"  $a{rng.randrange(10**10):010}"),
                  ("040", "  $aDLC$cDLC$dDLC"),
                  ("050", f"00$aQA{rng.randrange(999)}$b.S{number % 99} {year}"),
                  ("082", f"00$a{rng.randrange(999):03}.1$221"), ("100", f"1 $a{author}."),
                  ("245", f"10$a{self.title(number)} /$c{author}."),
                  ("260", f"  $a{self.name()} :$b{words.text(1, 3).title()},$c{year}."),
                  ("300", f"  $a{rng.randrange(999)} p. :$bill. ;$c24 cm."),
                  ("500", f"  $a{words.text(4, 30).capitalize()}."),
                  ("504", "  $aIncludes bibliographical references and index."),
                  *(("650", f" 0$a{words.text(1, 3).capitalize()}$x{words.text(1, 2)}.")
                    for _ in range(rng.randint(1, 5))),
                  *(("700", f"1 $a{self.name()}, {self.name()}.") for _ in range(rng.randint(0, 2)))]
        directory = data = ""
        for tag, text in fields:
            directory += f"{tag}{len(text) + 1:04}{len(data):05}"
            data += text.replace("$", "\x1f") + "\x1e"
        base = 24 + len(directory) + 1
        return f"{base + len(data) + 1:05}nam  22{base:05} a 4500{directory}\x1e{data}\x1d".encode()


def write_pubmed(path: Path, records: int) -> int:
    """Returns the size unpacked."""
    writer = Writer()
    with gzip.open(path, "wb", compresslevel=6) as file:
        file.write(b'<?xml version="1.0" encoding="utf-8"?>\n<PubmedArticleSet>\n')
        for pmid in range(1, records + 1):
            file.write(writer.article(pmid).encode())
        file.write(b"</PubmedArticleSet>\n")
        return file.tell()


def write_marc(path: Path, records: int) -> int:
    writer = Writer()
    with path.open("wb") as file:
        for number in range(1, records + 1):
            file.write(writer.book(number))
        return file.tell()
