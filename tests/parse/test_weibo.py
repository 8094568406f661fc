import pytest

from stream_app.records import Notice, Post
from tests.parse.payloads import parse, post_of, utc, weibo_cards, weibo_status

WITHDRAWN = {"id": 9, "idstr": "9", "user": None, "text": "抱歉，此微博已被作者删除。查看帮助：http://t.cn/a"}


def test_open_api_status():
    post = post_of({"statuses": [weibo_status("太难了[泪] a<b \u200b")]})
    assert (post.source, post.id, post.author, post.text) == ("weibo", "41", "小林", "太难了[泪] a<b")
    assert (post.created_at, post.lang) == (utc(2020, 5, 4, 23, 32, 4), "zh")


@pytest.mark.parametrize(
    ("body", "text", "quoted", "repost"),
    [
        ("我的话//@甲:他的话//@乙:更多", "我的话", "//@甲:他的话//@乙:更多\n原文", False),
        ("转发微博", "原文", None, True),
        ("轉發微博。", "原文", None, True),
        ("", "原文", None, True),
        (" //@甲://@乙:乙的话", "乙的话", "//@甲://@乙:\n原文", True),
        ("转发微博//@甲:转发微博", "原文", "//@甲:转发微博", True),
        ("看 http://t.cn/a//@甲:好", "看 http://t.cn/a", "//@甲:好\n原文", False),
    ],
)
def test_own_words_end_at_the_chain(body, text, quoted, repost):
    post = post_of(weibo_status(body, retweeted_status=weibo_status("原文")))
    assert (post.text, post.quoted, post.repost) == (text, quoted, repost)


def test_a_withdrawn_original_is_nobodys_opinion():
    assert post_of(weibo_status("同意", retweeted_status=WITHDRAWN)).quoted is None
    assert post_of(weibo_status("转发微博", retweeted_status=WITHDRAWN)).text == ""
    assert parse(WITHDRAWN) == [Notice("delete", "weibo", "9")]
    assert post_of({"mid": "1", "text": "抱歉，那条微博我删除了"}).text == "抱歉，那条微博我删除了"


def test_mobile_cards():
    emoticon = '好<span class="url-icon"><img alt=[doge] src="https://a.example/d.png" /></span><br />&quot;了&quot;'
    statuses = [
        weibo_status(emoticon, reposts_count="100万+"),
        weibo_status('<a href="/s">#新 手机#</a>很长...<a href="/status/1">全文</a>'),
        weibo_status("短<br />", text_raw="a<b &amp;"),
        weibo_status("短...展开", longText={"longTextContent": "完整的正文"}),
        weibo_status("半个&#55357;表情"),
        weibo_status("调查正在展开"),
    ]
    texts = [post.text for post in parse(weibo_cards(*statuses)) if isinstance(post, Post)]
    assert texts == ['好[doge]\n"了"', "#新 手机#很长", "a<b &amp;", "完整的正文", "半个\ufffd表情", "调查正在展开"]


def test_weibo_crawler_json():
    repost = {"id": 4454081098040623, "text": "转发微博", "created_at": "2019-12-27", "retweet": {"text": "原文"}}
    post = post_of({"user": {"screen_name": "小林"}, "weibo": [repost]})
    assert (post.id, post.author, post.text, post.repost) == ("4454081098040623", "小林", "原文", True)
    assert post.created_at == utc(2019, 12, 26, 16)


def test_weibospider_counts_relative_times_from_the_crawl():
    record = {"_id": "8", "mblogid": "Ab", "content": "好", "user": {"_id": "5"}, "crawl_time": 1_666_863_800}
    post = post_of({**record, "created_at": "20秒前"})
    assert (post.id, post.author, post.created_at.timestamp()) == ("8", "5", 1_666_863_780)
    assert post_of({**record, "created_at": "2022-10-19 15:54:27"}).created_at == utc(2022, 10, 19, 7, 54, 27)


def test_mediacrawler_prefers_the_written_time_and_the_comments_own_id():
    note = {"note_id": "1", "content": "好", "create_time": 1703361600, "create_date_time": "2023-12-23 20:00:00+08:00"}
    assert (post_of(note).id, post_of(note).created_at) == ("1", utc(2023, 12, 23, 12))
    assert post_of({**note, "comment_id": "2"}).id == "2"


def test_a_research_set_with_a_mid_is_weibo():
    post = post_of({"mid": "7od7kv", "date": "2010-12-20 11:06:26", "text": "帮转//@甲:招人"})
    assert (post.source, post.id, post.text, post.quoted) == ("weibo", "7od7kv", "帮转", "//@甲:招人")
    assert post.created_at == utc(2010, 12, 20, 3, 6, 26)
