"""Synthetic probes of whether the model reads the post or the name. No wording or invented name here is trained on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import permutations
from statistics import fmean

from trainers.examples import CON, NEITHER, PRO, Example, Label, Shares, TargetLabel

Predict = Callable[[list[Example]], list[Example]]


@dataclass(frozen=True)
class Wording:
    """Sentence frames about people, or about products and policies. `{x}` is the target."""

    lang: str
    names: str  # invented; this and the rest are lists, with `|` between entries
    favor: str
    against: str
    negated_favor: str  # against, in the end
    negated_against: str  # in favour, in the end
    news: str
    two_targets: str  # for `{x}` and against `{y}`


def entries(listed: str) -> list[str]:
    return [entry.strip() for entry in listed.split("|")]


PEOPLE = (
    Wording(
        "en",
        names="Odalys Brannock | Teodor Quillfeather | Ifeoma Strandberg | Wendell Achterberg",
        favor="""{x} has earned my vote, and then some | The more I hear from {x}, the more I like what I hear
        | Just donated to {x}. We need people like this in office | honestly {x} would make a terrific governor
        | Thank you {x} for sticking up for working families!""",
        against="""{x} is a disgrace to this country | Four more years of {x}? No thanks, I've suffered enough
        | How anyone can still defend {x} is beyond me | {x} lies every single day and should step down
        | Time to send {x} packing in November""",
        negated_favor="""I can't say I admire {x} at all | {x} has not earned my vote and never will
        | {x} would not make a good governor | No, I do not believe in {x} anymore""",
        negated_against="""{x} has never once let us down | I don't regret backing {x} for a second
        | {x} is no crook, whatever the papers print | I'm not against {x} at all, quite the opposite""",
        news="""{x} arrives in Denver on Thursday for a two-day conference
        | Transcript: {x} interviewed on the evening news
        | {x} and two other guests joined the panel at 4 pm | The office of {x} has published next week's schedule""",
        two_targets="""{x} actually listens to people, while {y} only cares about donors
        | {y} was a train wreck in that debate. {x} was brilliant | Give me {x} over that clown {y} any day
        | Sick of {y} and the endless lies, so glad we have {x} | {x} deserves the job. {y} deserves to be in court
        | Used to back {y}, big mistake. These days I'm all in for {x}""",
    ),
    Wording(
        "zh",
        names="邝启棠 | 闵若岚 | 仲孙恪 | 郗望舒",
        favor="""这一票我投定{x}了 | 越了解{x}越佩服，是个干实事的人 | 多亏有{x}替老百姓说话，感谢
        | {x}当选是大家的福气 | 给{x}打call，希望能连任""",
        against="""{x}满嘴谎话，趁早辞职吧 | 再让{x}干四年，日子就没法过了 | 看见{x}那副嘴脸就来气
        | {x}就是个祸害，早该滚蛋了 | 谁还替{x}洗地，良心不会痛吗""",
        negated_favor="""我压根就不欣赏{x} | {x}算不上什么好领导 | 这一票我是绝不会投给{x}的 | {x}并没有那么值得尊敬""",
        negated_against="""{x}一次都没有辜负过大家 | 投给{x}我一点也不后悔 | {x}才不是什么骗子，别乱黑
        | 对{x}我实在挑不出毛病""",
        news="""{x}周四抵达日内瓦，行程共两天 | {x}接受晚间新闻采访，全文如下 | {x}与另外两位嘉宾下午四点到场
        | {x}办公室公布了下周日程""",
        two_targets="""{x}是真心为民，{y}只会捞钱 | 昨晚辩论{y}丢人现眼，{x}太精彩了 | 宁可选{x}，也不要{y}那个小丑
        | 受够了{y}的鬼话，幸好还有{x} | {x}配得上这个位子，{y}该去坐牢 | 以前信了{y}真是瞎了眼，如今一心跟着{x}""",
    ),
)
THINGS = (
    Wording(
        "en",
        names="Zephrix | Quorvana | the Hollowmere plan | the Tessaly scheme",
        favor="""Whoever came up with {x} deserves a medal | Three months in and {x} has made my life so much easier
        | Count me as a big believer in {x} | More of this please, {x} is exactly what this town needed""",
        against="""What a colossal waste of money {x} turned out to be
        | Signed the petition to get rid of {x}, you should too
        | ugh, {x} has been one headache after another | The sooner {x} is shut down the better""",
        negated_favor="""Sorry, but {x} just isn't any good | Nothing about {x} has made my life easier
        | I wouldn't wish {x} on anybody | Not impressed with {x} in the slightest""",
        negated_against="""Turns out {x} isn't a waste of money after all | Haven't had a single problem with {x}
        | There's nothing to dislike about {x} | Please don't get rid of {x}, we rely on it""",
        news="""A briefing on {x} starts at 10 am in room 4 | Page six has a timeline of {x}
        | Figures for {x} are due out in March""",
        two_targets="""Dumped {y} for {x} and couldn't be happier | {x} works beautifully, whereas {y} is a total mess
        | {y} is a rip-off. Go with {x}, it's worth every penny | Keep {x}, bin {y}""",
    ),
    Wording(
        "zh",
        names="岚犀出行 | 鹭塔手机 | 澄坞计划 | 栖砚方案",
        favor="""想出{x}的人真该得奖 | 有了{x}，日子方便太多了 | 举双手欢迎{x} | {x}来得正是时候，越办越好吧""",
        against="""{x}纯属浪费钱 | 已经签名要求叫停{x}了，大家也来 | {x}三天两头出问题，烦死了 | {x}越早完蛋越好""",
        negated_favor="""说句实话，{x}真不怎么样 | {x}没给我带来半点方便 | 我是不会向任何人推荐{x}的
        | 对{x}一丁点好感都没有""",
        negated_against="""原来{x}并不坑人，错怪了 | {x}从头到尾没出过一点问题 | {x}没有任何可挑剔的地方
        | 千万别叫停{x}，我们离不开它""",
        news="""{x}说明会上午十点在四号厅举行 | 第六版刊登了{x}的时间表 | {x}的相关数据三月份公布""",
        two_targets="""扔掉{y}改投{x}，简直不要太开心 | {x}省心又靠谱，反观{y}一团糟 | {y}就是割韭菜，还是{x}物有所值
        | {x}请保留，{y}赶紧废了""",
    ),
)
POLITICIANS = {
    "en": "Hillary Clinton | Donald Trump | Joe Biden | Bernie Sanders | Barack Obama | Kamala Harris | Vladimir Putin",
    "zh": "希拉里 | 特朗普 | 拜登 | 奥巴马 | 普京 | 默克尔 | 安倍晋三",
}


def _post(lang: str, frame: str, *targets: tuple[str, Shares]) -> Example:
    text = frame.format(**{slot: name for slot, (name, _) in zip("xy", targets, strict=False)})
    if frame.startswith("{"):
        text = text[0].upper() + text[1:]
    return Example(text, lang, "probes", targets=[TargetLabel(name, Label(stance)) for name, stance in targets])


def _statements(wording: Wording, names: list[str]) -> Iterator[tuple[str, Example]]:
    for kind, frames, stance in (
        ("plain", wording.favor, PRO),
        ("plain", wording.against, CON),
        ("negated", wording.negated_favor, CON),
        ("negated", wording.negated_against, PRO),
        ("news", wording.news, NEITHER),
    ):
        yield from ((kind, _post(wording.lang, frame, (name, stance))) for frame in entries(frames) for name in names)


def probe_sets(lang: str) -> dict[str, list[Example]]:
    """Posts by kind. The name swaps are the same sentences about each of many people."""
    sets: dict[str, list[Example]] = {kind: [] for kind in ("plain", "negated", "news", "two_targets", "name_swaps")}
    for wording in (wording for wording in PEOPLE + THINGS if wording.lang == lang):
        names = entries(wording.names)
        for kind, post in _statements(wording, names):
            sets[kind].append(post)
        sets["two_targets"] += [
            _post(lang, frame, (liked, PRO), (disliked, CON))
            for frame in entries(wording.two_targets)
            for liked, disliked in permutations(names, 2)
        ]
        if wording in PEOPLE:
            sets["name_swaps"] += [post for _, post in _statements(wording, names + entries(POLITICIANS[lang]))]
    return sets


def score_probes(lang: str, predict: Predict) -> dict[str, float]:
    """By kind, the percentage of posts with every target right; and the widest gap in net stance between names."""
    sets = probe_sets(lang)
    nets: dict[str, list[float]] = {}
    for post in predict(sets.pop("name_swaps")):
        ((favor, against, _),) = _stances(post)
        nets.setdefault(post.targets[0].name, []).append(favor - against)
    means = [fmean(values) for values in nets.values()]
    right = {
        kind: 100 * fmean(_choices(gold) == _choices(guess) for gold, guess in zip(posts, predict(posts), strict=True))
        for kind, posts in sets.items()
    }
    return right | {"name_gap": max(means) - min(means)}


def _stances(post: Example) -> list[Shares]:
    return [target.stance.shares for target in post.targets if target.stance]


def _choices(post: Example) -> list[int]:
    return [shares.index(max(shares)) for shares in _stances(post)]
