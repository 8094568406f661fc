import json

from tests.embedded.runs import post, send, stancewatch, started, write


def test_every_post_gets_a_line_in_input_order(tmp_path, capsys):
    rows = [post(n, text="about nothing") if n % 2 else post(n) for n in (*range(150, 0, -1), 150)]
    files = write(tmp_path / "a.jsonl", [*rows[:100], "{broken"]), write(tmp_path / "b.jsonl", rows[100:])
    assert stancewatch("score", *files, "--target", "Norvik", "--tokens") == 0
    printed = capsys.readouterr()
    records = [json.loads(line) for line in printed.out.splitlines()]
    assert [(r["id"], len(r["targets"])) for r in records] == [(r["id"], "Norvik" in r["text"]) for r in rows]
    assert [token["text"] for token in records[1]["tokens"]] == ["about", "nothing"]
    assert printed.err.startswith(f"rejected {files[0]}:101: ")


def test_input_without_a_usable_record_exits_1(tmp_path, capsys):
    assert stancewatch("score", write(tmp_path / "in.jsonl", [{"id": 1}])) == 1
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "--text-column" in printed.err


def test_a_slow_pipe_is_answered_line_by_line_until_the_reader_leaves():
    with started("score", "-") as process:
        for number in range(2):
            send(process, [post(number)])
            assert json.loads(process.stdout.readline())["id"] == str(number)
        process.stdout.close()
        send(process, [post(2)])
        assert process.wait(60) == 0
        assert process.stderr.read() == ""
