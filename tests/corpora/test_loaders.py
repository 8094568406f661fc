"""The loaders with awkward formats, on made-up files."""

import gzip
import json

from trainers.corpora import chinese_aspects, emotion, english_aspects, stance, treebanks
from trainers.examples import CON, NEITHER, PRO, Label


def write(data, name, text, encoding="utf-8"):
    (data / name).parent.mkdir(parents=True, exist_ok=True)
    (data / name).write_text(text, encoding)


def terms(example):
    return [example.text[aspect.start : aspect.end] for aspect in example.aspects]


def test_semeval_tweets_lose_their_marker_and_keep_both_labels(tmp_path):
    table = 'Target\tTweet\tStance\tSentiment\nTea\t"Coffee is vile #SemST\tFAVOR\tNEGATIVE\n'
    write(tmp_path, "semeval2016_stance/testdata-taskA-all-annotations.txt", table)
    (example,) = stance.semeval2016_a(tmp_path, "test")
    assert (example.text, example.targets[0].stance, example.sentiment) == ('"Coffee is vile', Label(PRO), Label(CON))


def test_the_held_out_stance_task_is_never_read_for_training(tmp_path):
    assert stance.nlpcc_b(tmp_path, "train") == stance.nlpcc_b(tmp_path, "dev") == []


def test_a_vast_neutral_is_about_its_own_topic_spelt_like_the_others(tmp_path):
    table = "post,new_topic,topic_str,type_idx,label\n"
    table += "A,Taxes,tax,1,0\nB,the cats,cat,3,1\nA,Taxes,cat,4,2\nB,the cats,tea,4,2"
    (tmp_path / "vast").mkdir()
    (tmp_path / "vast/vast_train.csv.gz").write_bytes(gzip.compress(table.encode()))
    found = [(one.text, one.targets[0].name, one.targets[0].stance.shares) for one in stance.vast(tmp_path, "train")]
    assert found == [("A", "Taxes", CON), ("B", "the cats", PRO), ("A", "the cats", NEITHER), ("B", "tea", NEITHER)]


def test_a_tokenised_sentence_takes_its_original_spelling(tmp_path):
    write(
        tmp_path,
        "semeval2014_absa/Laptops_Train.xml",
        "<s><sentence><text>Wow--the Wi-Fi isn't bad</text></sentence></s>",
    )
    write(tmp_path, "asgcn/semeval14/laptop_test.raw", "wow -- the $T$ is n't bad\nwi-fi\n1\n")
    (example,) = english_aspects.asgcn("lap14", tmp_path, "test")
    assert (example.text, terms(example)) == ("Wow--the Wi-Fi isn't bad", ["Wi-Fi"])


def test_a_twitter_target_has_all_its_mentions(tmp_path):
    write(tmp_path, "asgcn/acl-14-short-data/test.raw", "$T$ , oh $T$ !\ngreen tea\n-1\n")
    (example,) = english_aspects.asgcn("twitter", tmp_path, "test")
    assert (example.text, example.targets[0].spans) == ("green tea, oh green tea!", [(0, 9), (14, 23)])


def test_sighan_spans_are_checked_and_valence_becomes_shares(tmp_path):
    row = {
        "Sentence": "汤头还行",
        "Aspect": ["汤头", "NULL"],
        "AspectFromTo": ["0#3", "0#0"],
        "Opinion": ["还行", "还行"],
        "OpinionFromTo": ["3#4", "3#4"],
        "Intensity": ["5.5#5.0", "2.0#5.0"],
    }
    for number, rows in ((1, [row]), (2, [])):
        write(tmp_path, f"sighan2024_dimabsa/SIGHAN2024_dimABSA_TrainingSet{number}_Simplified.json", json.dumps(rows))
    (example,) = chinese_aspects.sighan(tmp_path, "train")
    assert terms(example) == ["汤头"]
    assert (example.aspects[0].opinions, example.aspects[0].sentiment.shares) == ([(2, 4)], (0.5, 0, 0.5))


def test_chinese_ratings_are_rescaled_and_fragments_of_test_texts_dropped(tmp_path):
    header = "Text\tValence_Mean\tArousal_Mean\n"
    for fold in range(1, 6):
        write(
            tmp_path, f"chinese_emobank/CVAT_SD/CVAT_{fold}_SD.csv", header + "天氣很好，我們出門\t9\t1\n" * (fold == 5)
        )
    write(tmp_path, "chinese_emobank/CVAS_SD/CVAS_all.csv", header + "我們出門。\t5\t5\n下雨了\t3\t5\n")
    write(tmp_path, "chinese_emobank/CVAP_SD/CVAP_all_SD.csv", header.replace("Text", "Phrase") + "很好\t7\t5\n")
    assert [(one.text, one.vad) for one in emotion.cvat(tmp_path, "test")] == [("天气很好，我们出门", (5, 1, None))]
    assert [one.text for one in emotion.cvat_fragments(tmp_path)] == ["下雨了"]


def test_treebank_words_lie_in_the_text_as_written(tmp_path):
    rows = [("1-2", "don't", "_", "_"), (1, "do", 3, "_"), (2, "n't", 3, "_"), (3, "go", 0, "SpaceAfter=No")]
    rows += [(3.1, "gone", "_", "_"), (4, "!", 3, "_")]
    sentence = "".join(f"{number}\t{form}\t_\tX\t_\t_\t{head}\t_\t_\t{notes}\n" for number, form, head, notes in rows)
    write(tmp_path, "ud_english_ewt/en_ewt-ud-dev.conllu", f"# a comment\n{sentence}\n")
    (example,) = treebanks.ewt(tmp_path, "dev")
    assert example.text == "don't go!"
    assert [(example.text[w.start : w.end], w.head) for w in example.words] == [
        ("do", 3),
        ("n't", 3),
        ("go", 0),
        ("!", 3),
    ]
