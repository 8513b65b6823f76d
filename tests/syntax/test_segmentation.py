"""Words and sentences in any script."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_lib.documents.document import Document
from coref_lib.documents.offsets import OffsetMap
from coref_lib.syntax.segmentation import segmented


def cut(text):
    return segmented(Document("", [], [], raw_text=text))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "M. Roux dit qu'il l’a vu, dit-il. Oui.",
            "M . Roux dit qu ' il l ’ a vu , dit - il . / Oui .",
        ),
        (
            "« Oui ! » dit-elle. « Non ! » Il part.",
            "« Oui ! » dit - elle . / « Non ! » / Il part .",
        ),
        (
            "Am 3. Mai kam Prof. Roth. „Gut.“ Er ging",
            "Am 3 . Mai kam Prof . Roth . / „ Gut . “ / Er ging",
        ),
        (
            "Mme Roux vit à Lyon. Sra. Paz sah Paul. Er",
            "Mme Roux vit à Lyon . / Sra . Paz sah Paul . / Er",
        ),
        ('שירת בצה"ל', 'שירת בצה"ל'),
        ("コーヒーを飲む", "コーヒー を 飲 む"),
        ("Son 3,5 euros. ¿Vienes? Sí", "Son 3,5 euros . / ¿ Vienes ? / Sí"),
        ("А. С. Пушкин писал. Он жил", "А . С . Пушкин писал . / Он жил"),
        ("他来了。“好！”她说", "他 来 了 。 / “ 好 ！ ” / 她 说"),
        ("هل وصل؟ نعم، وصل.", "هل وصل ؟ / نعم ، وصل ."),
        ("राम घर गया। वह खुश था।", "राम घर गया । / वह खुश था ।"),
        ("\x1b[32mEr", "\x1b[32m Er"),
        ("เขาซื้อ", "เ ข า ซื้ อ"),
        ("写信给a.b@c.cn或(https://c.cn/er).", "写 信 给 a.b@c.cn 或 ( https://c.cn/er ) ."),
        ("er_id 👨‍👩‍👧 می‌روم", "er_id 👨‍👩‍👧 می‌روم"),
        ("标题\n他昨天去了北京看朋友。", "标 题 / 他 昨 天 去 了 北 京 看 朋 友 。"),
    ],
)
def test_words_and_sentences(text, wanted):
    document = cut(text)
    assert " / ".join(" ".join(document.words[a:b]) for a, b in document.sentences) == wanted


@given(
    st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from(" \n.。'\ufeff\u0600\u0301"))
)
def test_the_words_are_the_text_without_its_white_space(text):
    offsets = OffsetMap(document := cut(text))
    assert "".join(document.words) == "".join(text.replace("\ufeff", " ").split())
    assert [text[a:b] for a, b in zip(offsets.starts, offsets.ends, strict=True)] == document.words
    assert document.sentence_starts[:1] == [0] * bool(document.words)


def test_a_key_in_an_unspaced_script_cuts_no_word(coref, tmp_path):
    (key := tmp_path / "key.jsonl").write_text(
        '{"text": "李华说他很忙", "clusters": [[[0, 2], [3, 4]]]}'
    )
    scored = coref("score", key, key)
    assert "100.00" in scored.out and "warning" not in scored.err
