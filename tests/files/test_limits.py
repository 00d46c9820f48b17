import pytest

from platformkit.errors import InputError
from platformkit.files import documents, syntax
from platformkit.model import Node


@pytest.fixture
def read(tmp_path, monkeypatch):
    for module in (syntax, documents):
        monkeypatch.setattr(module, "MAX_ENTRIES", 100)

    def read(text):
        (path := tmp_path / "big.yaml").write_text(text)
        return documents.read_documents([path])

    return read


@pytest.mark.parametrize(
    ("start", "piece", "times", "end", "words"),
    [
        ("[", "{},", 5_000_001, "{}]", "5,000,000 lines or values"),
        ("", "\n", 5_000_001, "", "5,000,000 lines or values"),
        ("", "{}", 101, "", "documents, or entries"),
        ("", "---\n", 101, "", "documents, or entries"),
        ("", "- {}\n", 101, "", "documents, or entries"),
        ('{"a": [', "1,", 100, "1]}", "documents, or entries"),
        ("", "---\n[{}, {}]\n", 51, "", "objects"),
        ("a: ", "x", 2**22, "", "longer than 3 MiB"),
        ('{"a": "', "x", 2**22, '"}', "longer than 3 MiB"),
    ],
)
def test_too_much_of_anything_is_refused_with_the_limit(read, start, piece, times, end, words):
    with pytest.raises(InputError, match=f"big.yaml.*{words}.*which is the limit"):
        read(start + piece * times + end)


def test_a_file_of_objects_with_no_kind_is_refused_as_a_whole(tmp_path):
    (path := tmp_path / "empty.json").write_text("{}" * 1001)
    with pytest.raises(InputError, match="more than 1,000 objects have no kind"):
        documents.read_documents([path])


def test_an_error_in_a_very_large_file_names_the_document_and_the_item(read):
    [_, second] = read("\n\nkind: List\nitems: [{}, {kind: Pod}]" + "\n" * 400_000)
    with pytest.raises(InputError, match=r"big.yaml:3: items\[1\]: kind: is 'Pod'"):
        second.parse(Node)
