import pytest

from ulimi.errors import UlimiError
from ulimi.text.excluded import read_excluded, without_excluded


def test_a_table_gives_each_text_column_and_the_row_as_it_is_trained_on(file):
    table = file("test.csv", "id,headline,text,category\n1,Rain comes,It fell all day.,weather\n")
    assert read_excluded(table) == ["Rain comes", "It fell all day.", "Rain comes It fell all day."]
    assert "It fell all day. Rain comes" in read_excluded(table, columns=["text", "headline"])


def test_a_table_need_not_have_the_training_columns(file):
    table = file("test.tsv", "eng\tzul\nwater\tamanzi\n")
    assert read_excluded(table, columns=["body"], label="topic") == ["water", "amanzi"]


def test_the_first_row_of_a_table_without_a_header_is_kept_out_too(file):
    table = file("test.tsv", "The rain fell.\tImvula inile.\nWe went home.\tSagoduka.\n")
    assert "Imvula inile." in read_excluded(table)


def test_an_article_is_kept_out_whole_and_by_sentence(file):
    article = " ".join(f"The rain fell on day {day} again." for day in range(60))
    excluded = read_excluded(file("test.eng", article))
    assert without_excluded([article, "THE RAIN fell on day 7 again", "Dry."], excluded) == ["Dry."]


@pytest.mark.parametrize(("name", "content"), [("a.txt", " \n"), ("a.csv", ""), ("a.csv", "text,label\n")])
def test_an_empty_file_would_keep_nothing_out(file, name, content):
    with pytest.raises(UlimiError, match="is empty"):
        read_excluded(file(name, content))
