"""Tell whether a model's next-sentence head works. Weights being present does not prove it."""

from nsp_el.errors import ModelError
from nsp_el.scoring.checkpoint import Checkpoint
from nsp_el.scoring.reading import Floats, Reading, pair
from nsp_el.scoring.tokenizer import Tokenizer

# Model-written. Each second sentence follows its own first sentence and no other.
PROBES = (
    (
        ("今天早上下起了大雨。", "出门的时候记得带上雨伞。"),
        ("这支球队赢得了决赛。", "球员们举起了冠军奖杯。"),
        ("他因为发烧去了医院。", "医生给他开了退烧药。"),
        ("公司发布了年度财报。", "净利润比去年增长两成。"),
        ("先把鸡蛋打入碗中。", "加少许盐后下锅翻炒。"),
        ("这部电影由他执导。", "影片上映后票房很高。"),
        ("地球围绕太阳公转。", "它是太阳系的第三颗行星。"),
        ("列车从北京南站出发。", "五小时后到达上海虹桥站。"),
    ),
    (
        ("It began to rain this morning.", "Take an umbrella when you go out."),
        ("The team won the final.", "The players lifted the trophy."),
        ("He went to the hospital with a fever.", "The doctor gave him some medicine."),
        ("The company published its annual report.", "Profits rose by ten percent."),
        ("Break the eggs into a bowl.", "Add salt and cook them in a pan."),
        ("She directed the film.", "It was a success at the box office."),
        ("The earth moves around the sun.", "It is the third planet of the solar system."),
        ("The train left the station at noon.", "It arrived in London two hours later."),
    ),
)
_LEAST_WINS = 0.75
_LEAST_GAP = 1.0


def probe_readings(tokenizer: Tokenizer) -> list[Reading]:
    """True pairs, then as many false ones, in the first language that the model knows."""
    known = (probes for probes in PROBES if tokenizer.covers(" ".join(map(" ".join, probes))))
    firsts, seconds = zip(*next(known, PROBES[0]), strict=True)
    return [
        pair(tokenizer, tokenizer.encode(first), tokenizer.encode(second))
        for first, second in zip(firsts * 2, seconds + seconds[1:] + seconds[:1], strict=True)
    ]


def check_nsp_head(checkpoint: Checkpoint, margins: Floats) -> None:
    """`margins` are the model's for the `probe_readings`."""
    if checkpoint.config.get("nsp_el_tuned"):
        return  # its base passed, and tuning has since taught the head another task
    true, false = margins.reshape(2, -1)
    wins, gap = (true[:, None] > false).mean(), (true - false).mean()
    if not (wins >= _LEAST_WINS and gap >= _LEAST_GAP):
        raise ModelError(
            f"{checkpoint.name} has no working next-sentence head: it prefers a true continuation "
            f"to a false one {wins:.0%} of the time, by {gap:.1f} logits. RoBERTa-style checkpoints are "
            "trained without one. Choose a BERT such as google-bert/bert-base-chinese."
        )
