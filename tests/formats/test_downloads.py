"""News databases' downloads, office files and saved pages. The articles are made up."""

import gzip
import sys
import zipfile
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sparta
from sparta import InputError
from sparta.corpus.articles import read_articles as corpus_rows
from sparta.formats.days import parse_day
from sparta.formats.lines import LONGEST_LINE
from sparta.training.pretraining.texts import articles_in
from tests.corpus.news_site import page, story

BODY = ["Nurses marched to the ministry.", "REPORTER: What do they want?"]
DAYS = ["March 5, 2019 Tuesday 9:20 AM GMT", "5 de marzo de 2019 martes", "Terça, 5 Março 2019"]
WANTED = {"date": "2019-03-05", "source": "The Port Post", "headline": "Nurses march"}


def read(*paths, **options):
    return list(sparta.read_articles(paths, **options))


def classic(number, day, counter="{} of 3 DOCUMENTS"):
    head = [counter.format(number), "The Port Post", f"{day}\nEdition 1", "Nurses march"]
    end = ["LOAD-DATE: March 9, 2019", "LANGUAGE: ENGLISH", "Copyright 2019 Post\nAll Rights"]
    return [*head, "BYLINE: A Writer", "LENGTH: 9 words", *BODY, *end]


def uni(number, day, body="Body", end="End of Document"):
    head = ["Nurses march", "The Port Post", day, "Copyright 2019 Post", "Length: 9 words"]
    return [
        *head,
        body,
        *BODY,
        "Classification",
        "Language: ENGLISH",
        "Load-Date: May 1, 2019",
        end,
    ]


def factiva(number, day):
    head = ["Nurses march", "By A Writer", "9 words", day, "09:20", "The Port Post", "PORT"]
    return [*head, "English", "(c) 2019 Post", *BODY, f"Document PORT000020190305ef350000{number}"]


LAYOUTS = {
    "classic": classic,
    "classic-es": lambda *both: classic(*both, "Documento {} de 3"),
    "uni": uni,
    "uni-pt": lambda *both: uni(*both, "Corpo", "Fim do documento"),
    "factiva": factiva,
}


def save(path, paragraphs):
    if path.suffix == ".docx":
        import docx

        document = docx.Document()
        for paragraph in paragraphs:
            document.add_paragraph(paragraph)
        document.save(path)
    elif path.suffix == ".html":
        parts = (f"<DIV><P><SPAN>{p}</SPAN></P></DIV>".replace("\n", "<BR>") for p in paragraphs)
        path.write_text(f"<HTML><BODY>{'<BR>'.join(parts)}</BODY></HTML>", "utf-8")
    else:
        path.write_bytes("\ufeff  {}\r\n".format("\r\n\r\n".join(paragraphs)).encode())
    return path


@pytest.mark.parametrize("suffix", [".txt", ".docx", ".html"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_download_is_split_into_articles(tmp_path, layout, suffix):
    paragraphs = [p for pair in enumerate(DAYS, 1) for p in LAYOUTS[layout](*pair)]
    articles = read(save(tmp_path / f"download{suffix}", paragraphs))
    assert [(a.text, WANTED.items() <= a.meta.items()) for a in articles] == [
        ("\n\n".join(BODY), True)
    ] * 3
    assert len({article.id for article in articles}) == 3


@given(st.lists(st.from_regex(r"[a-z]{1,9}( [A-Za-z:.]{1,9}){0,9}", fullmatch=True), min_size=1))
def test_any_body_comes_back(tmp_path_factory, body):
    for layout in (classic, uni, factiva):
        paragraphs = layout(1, DAYS[0])
        paragraphs[(at := paragraphs.index(BODY[0])) : at + 2] = body
        (article,) = read(save(tmp_path_factory.getbasetemp() / "body.txt", paragraphs))
        assert article.text.split("\n\n") == body


def test_a_download_that_is_cut_short_says_so(tmp_path, capsys):
    assert len(read(save(tmp_path / "a.txt", classic(1, DAYS[0])))) == 1
    assert "a.txt states 3 documents, but holds 1" in capsys.readouterr().err
    read(save(tmp_path / "a.txt", ["Download Request: Selected Items: 2", *classic(2, DAYS[0])]))
    assert not capsys.readouterr().err
    cut = ["Documents (3)", *uni(1, DAYS[0]), *uni(2, DAYS[0])[:7]]
    whole, part = read(save(tmp_path / "a.docx", cut))
    assert not whole.problem and "cut short" in part.problem
    assert "states 3 documents, but holds 2" in capsys.readouterr().err


def test_factiva_pages_with_and_without_codes(tmp_path):
    body = "".join(f'<p class="articleParagraph enarticleParagraph">{p}</p>' for p in BODY)
    cells = {"HD": "Nurses march", "PD": "5 March 2019", "SN": "The Port Post", "LP": body}
    coded = "".join(f"<tr><td><b>{k}</b>&nbsp;</td><td>{v}</td></tr>" for k, v in cells.items())
    lines = ["A Writer", "9 palabras", "5 marzo 2019", "The Port Post", "PORT", "Español"]
    plain = "<div><span class='esHeadline'>Nurses march</span></div>"
    plain += "".join(f"<div>{line}</div>" for line in lines) + body
    (tmp_path / "a.html").write_text(
        f'<div class="article enArticle"><table>{coded}</table></div><div class="lastarticle">'
        f'<div class="article esArticle">{plain}<p>Documento PORT000020190305ef3500001</p></div>',
        "utf-8",
    )
    first, second = read(tmp_path / "a.html")
    assert first.text == second.text == "\n\n".join(BODY)
    assert WANTED.items() <= first.meta.items() and WANTED.items() <= second.meta.items()
    assert second.id == "PORT000020190305ef3500001"


XML = """<r xmlns="urn:x"><ppsarticleResultSet count="2"><article><accessionNo>A1</accessionNo>
<headline><paragraph><hlt>Nurses</hlt> march</paragraph></headline><sourceName>The Port Post
</sourceName><publicationDate><date>2019-03-05</date></publicationDate><leadParagraph><paragraph>{}
</paragraph></leadParagraph></article></ppsarticleResultSet></r>"""


def test_factiva_xml_expands_no_entity(tmp_path, capsys):
    (path := tmp_path / "a.xml").write_text(XML.format("A &amp; B"))
    assert [(a.id, a.text, a.meta) for a in read(path)] == [("A1", "A & B", WANTED)]
    assert "states 2 documents" in capsys.readouterr().err
    (secret := tmp_path / "secret").write_text("hidden")
    path.write_text(f'<!DOCTYPE r [<!ENTITY e SYSTEM "{secret.as_uri()}">]>' + XML.format("&e;"))
    with pytest.raises(InputError, match="does not expand"):
        read(path)


@pytest.fixture
def folder(tmp_path):
    import openpyxl
    import pyarrow.parquet

    book = openpyxl.Workbook()
    for row in (
        ["News of 2019"],
        [],
        ["ID", "Text", "Date"],
        [1.0, "One._x000D_", date(2019, 3, 5)],
    ):
        book.active.append(row)
    book.create_sheet("Notes").append(["Collected in May"])
    book.save(tmp_path / "a.xlsx")
    columns = {"id": [2], "body": ["Two."], "date": [datetime(2019, 3, 5, 9)], "n": [float("nan")]}
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "b.parquet")
    save(tmp_path / "c.docx", ["Three.", "More."])
    head = '<head><meta property="article:published_time" content="2019-03-05">'
    (tmp_path / "d.html").write_text(page(story(1)).replace("<head>", head), "utf-8")
    (tmp_path / "d_files").mkdir()
    (tmp_path / "d_files" / "frame.html").write_text("<p>An advertisement.</p>")
    (tmp_path / "e.txt").write_text("id\ttext\n5\tFive.\n")
    return tmp_path


def test_every_format_reaches_every_command(folder, capsys):
    articles = read(folder)
    texts = ["One.\r", "Two.", "Three.\n\nMore.", articles[3].text, "Five."]
    assert [article.text for article in articles] == texts and story(1).strip() in texts[3]
    assert [(a.id, dict(a.meta)) for a in articles[:2]] == [
        (1, {"Date": "2019-03-05"}),
        (2, {"date": "2019-03-05T09:00:00", "n": None}),
    ]
    assert articles[3].meta["date"] == "2019-03-05"
    assert "The sheet 'Notes' of a.xlsx" in capsys.readouterr().err
    assert [row["text"] for row in corpus_rows(folder)] == texts
    assert [article.text for article in articles_in([folder], "utf-8")] == texts


def test_a_missing_extra_gives_its_install_line(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r'pip install "\.\[parquet\]"'):
        read(folder)


@pytest.mark.parametrize("name", ["a.xlsx", "b.parquet", "c.docx"])
def test_a_damaged_file_is_one_message(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-30])
    with pytest.raises(InputError, match=f"{name} is not a whole"):
        read(folder / name)


def test_a_file_is_read_whole_or_not_at_all(tmp_path):
    rows = "".join(f"{n},Article number {n} of the table.\n" for n in range(2000)).encode()
    (tmp_path / "a.csv").write_bytes(b"id,text\n" + rows.replace(b" 1000 ", b" \xe1 "))
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(b"id,text\n" + rows)[:-900])
    assert [(a.id, bool(a.problem)) for a in read(tmp_path)] == [
        ("a.csv", True),
        ("b.csv.gz", True),
    ]


@pytest.mark.parametrize("delimiter", "\t,")
def test_stray_quotes_swallow_no_rows(tmp_path, delimiter):
    table = 'id|text\n1|"We stay.\n2|Nurses struck.\n3|It read: No more"\n'
    (tmp_path / "a.csv").write_text(table.replace("|", delimiter))
    with pytest.raises(InputError, match="line 2: a quote opens a cell here and closes on line 4"):
        read(tmp_path / "a.csv")


def test_limits(tmp_path):
    line = gzip.compress(b'{"text": "' + b"a" * LONGEST_LINE + b'"}', 1)
    for name in ("a.jsonl.gz", "a.csv.gz"):
        (tmp_path / name).write_bytes(line)
        with pytest.raises(InputError, match="line 1: it is over 20,000,000 characters"):
            read(tmp_path / name)
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr("word/document.xml", "<p/>" * 4_000_001)
    with pytest.raises(InputError, match="over 4,000,000 tags"):
        read(tmp_path / "a.docx")
    rows = ["[" * 2000, '{"text": "a", "n": ' + "9" * 5000 + "}", '{"text": "Fine."}']
    (tmp_path / "b.jsonl").write_text("\n".join(rows))
    assert [article.text for article in read(tmp_path / "b.jsonl")] == ["", "", "Fine."]


@given(st.dates(date(1931, 1, 1), date(2029, 12, 31)))
def test_days_in_their_usual_spellings(day):
    for form in ("%F", "%Y%m%d", "%d-%b-%y", "%B %d, %Y %A", "%a, %d %b %Y 10:00 GMT", "%d/%m/%Y"):
        assert parse_day(day.strftime(form), day_first=True) == day
