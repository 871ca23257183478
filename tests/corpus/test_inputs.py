from sparta.corpus.stages import Inputs


def test_a_folders_notes_are_no_articles_and_what_is_read_is_stamped(tmp_path, capsys):
    articles = ["2.txt", "licence-protest.txt", "rejects.txt"]
    for name in [*articles, "README.txt", "LICENSE-MIT.txt", "licence.txt"]:
        (tmp_path / name).write_text(f"The text of {name}.")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    inputs = Inputs(tmp_path)
    assert [row["id"] for row in inputs] == [path.name for path in inputs.files] == articles
    assert list(inputs) == list(inputs)
    assert capsys.readouterr().err.count("Skipped photo.png") == 1
    assert [row["id"] for row in Inputs(tmp_path / "README.txt")] == ["README.txt"]


def test_a_pasted_table_with_capitals_in_its_header(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "```csv\nID,Source,Label,Text\n1,Daily,1,A march.\n```\n"
    )
    assert [(row["source"], row["label"]) for row in Inputs(path)] == [("Daily", 1)]
