import pytest

from stream_app.parse.language import language_of


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("The new phone's battery is awful", "en"),
        ("这个iPhone 15 Pro的电池太差了", "zh"),
        ("#新手机發佈！#", "zh"),
        ("我の最爱", "zh"),
        ("Me encanta el nuevo teléfono", "es"),
        ("Norvik es un desastre", "es"),
        ("Je déteste ce téléphone", "fr"),
        ("Das ist nicht gut", "de"),
        ("Eu não gosto disso", "pt"),
        ("Этот iPhone ужасен", "ru"),
        ("Це найгірший телефон", "uk"),
        ("このiPhoneは最悪です", "ja"),
        ("東京の天気は晴れ", "ja"),
        ("هذا الهاتف سيء جدا", "ar"),
        ("이 폰 정말 별로예요", "ko"),
    ],
)
def test_guess(text, code):
    assert language_of(text) == code


@pytest.mark.parametrize(
    "text",
    [
        "lol",
        "yo LA y u so sus",
        "dat de la soul tho",
        "no bueno",
        "smh fr fr",
        "Oscar de la Hoya",
        "café au lait",
        "😡😡",
        "¯\\_(ツ)_/¯",
        "(ノಠ益ಠ)ノ彡┻━┻ mondays",
        "( ͡° ͜ʖ ͡°)",
        "𝙜𝙧𝙚𝙖𝙩 𝙙𝙖𝙮",
        "Good night #добройночи",
        "@que_es_esto https://el.example/que/es/un",
    ],
)
def test_short_or_slangy_english_is_never_foreign(text):
    assert language_of(text) in ("en", "zh", "und")


@pytest.mark.parametrize(
    ("declared", "code"),
    [("zh-cn", "zh"), ("ZH_tw", "zh"), ("qme", "und"), ("zxx", "und"), ("in", "id"), ("French", "fr"), ("und", "en")],
)
def test_declared_codes_are_normalised(declared, code):
    assert language_of("this is it", declared) == code


def test_of_several_declared_the_one_that_fits_is_taken():
    assert language_of("this is it", ["es", "en"]) == "en"
