from trainers.corpora import model_made
from trainers.examples import CON, NEITHER, PRO, Example, Label, TargetLabel


def test_a_written_post_loses_its_marks_and_keeps_their_places():
    post = model_made.read_post("-|Kite Pay-;cash+|@KitePay the [app-] froze at the [till0]", "en_brands")
    assert (post.text, post.lang, post.sentiment.shares) == ("@KitePay the app froze at the till", "en", CON)
    assert [(post.text[a.start : a.end], a.sentiment.shares) for a in post.aspects] == [("app", CON), ("till", NEITHER)]
    named, implied = post.targets
    assert (named.name, named.stance.shares, named.sentiment.shares) == ("Kite Pay", CON, CON)
    assert (implied.name, implied.stance.shares, implied.sentiment) == ("cash", PRO, None)


def test_a_review_sentence_may_have_no_target():
    assert model_made.read_post("+||good [soup+]", "en_dining").targets == []


def test_every_written_post_reads_and_counts_for_less_than_a_persons_label():
    posts = model_made.written_posts()
    assert {post.lang for post in posts} == {"en", "zh"}
    assert not [post.text for post in posts if "[" in post.text or "]" in post.text]
    assert all(target.name and target.stance.weight < 1 for post in posts for target in post.targets)


def test_a_persons_label_stands_against_the_models(tmp_path, monkeypatch):
    (tmp_path / "labels.txt").write_text(f"{model_made.key_of('tea beats coffee')}|Tea-;coffee-\n")
    monkeypatch.setattr(model_made, "FOLDER", tmp_path)
    own = [TargetLabel("tea", Label(PRO)), TargetLabel("coffee")]
    other = Example("nothing", "en", "set")
    labelled, same = model_made.with_model_labels([Example("tea beats coffee", "en", "set", targets=own), other])
    assert {t.name: (t.stance.shares, t.stance.weight) for t in labelled.targets} == {
        "tea": (PRO, 1),
        "coffee": (CON, 0.7),
    }
    assert same == other
