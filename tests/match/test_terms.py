import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.records import Match
from tests.match.matching import found, matches


@pytest.mark.parametrize(
    ("term", "text", "part"),
    [
        ("Trump", "TRUMP's plan", "TRUMP"),
        ("Trump", "Ｔｒｕｍｐ！", "Ｔｒｕｍｐ"),
        ("Trump", "𝐓𝐫𝐮𝐦𝐩", "𝐓𝐫𝐮𝐦𝐩"),
        ("Trump", "Tr\u200bump", "Tr\u200bump"),
        ("Trump", "我不喜欢Trump的政策", "Trump"),
        ("Trump", "#trump2028", "trump"),
        ("Trump", "#votetrumpnow", "trump"),
        ("Trump", "@realDonaldTrump", "Trump"),
        ("Trump", "anti-Trump", "Trump"),
        ("Hillary", "#NoHillary", "Hillary"),
        ("Hillary", "#nohillary", "hillary"),
        ("United", "@united thanks", "united"),
        ("US Airways", "@USAirways why", "USAirways"),
        ("US Airways", "#usairwaysfail", "usairways"),
        ("US Airways", "us \n airways", "us \n airways"),
        ("Airways", "@USAirways", "Airways"),
        ("Southwest", "@SouthwestAir", "Southwest"),
        ("Southwest", "@southwestair", "southwest"),
        ("Apple", "Straße ﬁ 😡 Apple™", "Apple"),
        ("Beyoncé", "BEYONCE", "BEYONCE"),
        ("McDonald's", "mcdonald’s", "mcdonald’s"),
        ("COVID19", "covid-19", "covid-19"),
        ("iPhone", "iPhone15", "iPhone"),
        ("C++", "I like C++.", "C++"),
        ("No", "no", "no"),
        ("🍎", "my 🍎!", "🍎"),
        ("苹果", "蘋果手機", "蘋果"),
        ("蘋果", "#新 苹果手机#发布", "苹果"),
        ("苹果", "看http://t.cn/A6x苹果不错", "苹果"),
        ("华为Mate", "華為 mate", "華為 mate"),
        ("vaccin*", "Vaccinated!", "Vaccinated"),
        ("@JoeBiden", "cc @joebiden.", "@joebiden"),
        ("#NoHillary", "yes #nohillary", "#nohillary"),
        ("#话题", "看#话题#吧", "#话题"),
    ],
)
def test_a_term_is_found(term, text, part):
    assert found(text, {"name": "Unmentioned", "match": term}) == [part]


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("Trump", "a trumpet"),
        ("Trump", "#trumpet"),
        ("Trump", "#Trumpet #strumpet"),
        ("Trump", "t rump"),
        ("Apple", "#pineapple"),
        ("Donald", "McDonald"),
        ("Don", "don't"),
        ("Cafe", "cafe\u0301ine"),
        ("Model 3", "Model 30"),
        ("川普", "四川 普通"),
        ("Trump", "https://news.example/trump-wins?by=Trump"),
        ("Trump", "www.trump.example and bit.ly/trump"),
        ("vaccin*", "unvaccinated"),
        ("@JoeBiden", "@JoeBidenFan @joebiden_fan @joe_biden JoeBiden"),
        ("@united", "help@united.example"),
        ("#话题", "#话题很长#"),
    ],
)
def test_a_term_is_not_found(term, text):
    assert found(text, {"name": "Unmentioned", "match": term}) is None


def test_each_target_gets_its_terms_as_configured_and_its_own_spans():
    biden = {"name": "Joe Biden", "match": ["biden", "@JoeBiden", "拜登"]}
    assert matches("😡 Trump beat Joe Biden, 拜登", biden, "Trump", "Harris") == [
        Match("Joe Biden", ("Joe Biden", "biden", "拜登"), ((13, 22), (24, 26))),
        Match("Trump", ("Trump",), ((2, 7),)),
    ]


def test_a_match_says_when_it_is_only_in_someone_elses_words():
    in_quoted = [Match("Norvik", ("Norvik",), (), "quoted")]
    assert matches("so true", "Norvik", quoted="Norvik is bad") == in_quoted
    assert matches("同意//@甲:Norvik不行", "Norvik") == in_quoted
    assert matches("Norvik!", "Norvik", quoted="Norvik is bad") == [Match("Norvik", ("Norvik",), ((0, 6),))]
    assert matches("Joe", "Joe Biden", quoted="Biden") == []


def test_a_given_target_needs_no_mention_or_configuration():
    assert matches("no names", target="Norvik") == [Match("Norvik", where="given")]
    assert found("I like norvik", "Other", target="Norvik") == ["norvik"]


def test_a_given_target_that_is_configured_comes_once_with_its_terms():
    assert matches("Ode, NV", "Ode", {"name": "Norvik", "match": "nv"}, target="norvik") == [
        Match("Norvik", ("nv",), ((5, 7),), "given"),
        Match("Ode", ("Ode",), ((0, 3),)),
    ]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(exclude_characters="/"), max_size=30), st.text(max_size=10))
def test_offsets_hold_after_any_text(before, after):
    (match,) = matches(f"{before} Norvik {after}", "Norvik")
    assert (len(before) + 1, len(before) + 7) in match.spans
